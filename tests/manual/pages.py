"""The manual's pages, and a reader who types what they say."""

import io
import json
import os
import re
import shlex
import subprocess
from contextlib import chdir, redirect_stdout
from pathlib import Path

import httpx
from typer.testing import CliRunner

from cli.main import app
from tests.support import ENGINE, ENVIRONMENT, ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# The tests are already installed and running.
SET_UP = ("python3 -m venv .venv", ". .venv/bin/activate", "pip install ", "pytest ")


def follow(page, folder):
    """Run the page's `sh` and `python` blocks. A `text` block shows what the last one printed."""
    printed = ""
    with chdir(folder):
        for kind, block in FENCED.findall((ROOT / page).read_text("utf-8")):
            if kind == "sh":
                printed = "".join(map(_run, commands(block)))
            elif kind == "python":
                with redirect_stdout(io.StringIO()) as output:
                    exec(compile(block, page, "exec"), {})
                printed = output.getvalue()
            else:
                assert kind == "text"
                for line in block.splitlines():
                    assert _without_figures(line) in _without_figures(printed)
        return Path.cwd()


def commands(block):
    steps = (step.strip() for step in re.split(r"\n|&&", block.replace("\\\n", "")))
    return [
        shlex.split(each, comments=True) for each in steps if each and not each.startswith(SET_UP)
    ]


def _run(command):
    program, *arguments = command
    if program == "cd":
        os.chdir(*arguments)
        return ""
    assert program == "engine"
    if arguments[0] == "serve":
        return _serve(arguments)
    done = CliRunner().invoke(app, arguments, env={"PICTOLEX_INDEX": None}, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def _serve(arguments):
    command = [*ENGINE, *arguments, "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=ENVIRONMENT) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                return client.get("/api/index").raise_for_status().text
        finally:
            server.kill()


def _without_figures(text):
    """They vary a little with the processor."""
    return " ".join(re.sub(r"-?\d+\.\d+", "#", text).split())
