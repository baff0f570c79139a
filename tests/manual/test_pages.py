import pkgutil
import re
from urllib.parse import unquote

import pytest
import typer

from cli.main import app
from cli.reference import reference
from engine import Index
from tests.manual.pages import FENCED, PAGES
from tests.support import ROOT

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def links(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = unquote(link).partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def test_the_command_reference_is_current():
    advice = "Run: python -m cli.reference > docs/commands.md"
    assert (ROOT / "docs/commands.md").read_text("utf-8") == reference(), advice


def test_the_reference_has_choices_defaults_and_required_options():
    written = reference()
    assert "`duplicate`, `wrong language`, `over limit`" in written
    assert re.search(r"`--port \w+` \|.* Default: 8000\.", written)
    assert "**`--from L`**" in written


@each_page
def test_links_lead_to_files_and_headings(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file), f"{file.name}#{anchor}"


def test_the_readme_leads_to_every_page_and_every_picture_is_shown():
    assert set(PAGES[1:]) <= {file for file, _ in links(PAGES[0])}
    shown = {file for page in PAGES for file, _ in links(page)}
    assert {*(ROOT / "docs").glob("*.webp"), *(ROOT / "docs").glob("*.svg")} <= shown


def test_the_code_points_at_pages_that_exist():
    folders = ("benchmarks", "cli", "engine", "index_config", "ingest", "tests")
    code = "".join(f.read_text("utf-8") for each in folders for f in (ROOT / each).rglob("*.py"))
    named = set(re.findall(r"\bdocs/[\w-]+\.md", code))
    assert named
    assert [each for each in named if not (ROOT / each).exists()] == []


def test_the_commands_and_options_that_pages_show_exist():
    """Also in the examples that cannot be run, since they need other files or the network."""
    text = "\n".join(page.read_text("utf-8") for page in PAGES).replace("\\\n", "")
    shown = re.findall(r"(?:^ *|`|&& |\| )engine ([a-z][^`\n|#]*)", text, re.MULTILINE)
    assert len(shown) > 50
    root = typer.main.get_command(app)
    for line in shown:
        command, words = root, line.split()
        while words and hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        assert {word for word in words if re.match(r"--?[a-z]", word)} <= known, line


def test_the_python_names_that_pages_show_exist():
    text = "\n".join(map(prose, PAGES))
    for name in re.findall(r"`((?:engine|ingest)(?:\.\w+)+)", text):
        pkgutil.resolve_name(name)
    table = re.search(r"^\| Job \| Verbs \|\n.*?\n\n", text, re.MULTILINE | re.DOTALL)[0]
    verbs = set(re.findall(r"`([a-z_]+)[`(]", table)) - {
        "unread",
        "suggestions",
        "indexes",
        "scores",
    }
    assert len(verbs) > 40
    assert verbs <= set(dir(Index))
