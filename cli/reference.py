"""The manual's command reference. `python -m cli.reference > docs/commands.md` writes it again."""

import re
import sys
from collections.abc import Iterator
from typing import Any

import typer

from cli.main import app

_OPENING = """\
# Command reference

This page is generated from the commands, by `python -m cli.reference > docs/commands.md`.
`engine COMMAND --help` shows the same text. An option in **bold** is required.
"""
_SHARED_BY, _CHOICES = 5, re.compile(r"(?<=[\[<{])[\w -]+(\|[\w -]+)+")
Row = tuple[str, str]


def reference() -> str:
    commands = dict(_commands(typer.main.get_command(app), "engine"))
    rows = {name: list(_rows(command)) for name, command in commands.items()}
    every = [row for own in rows.values() for row in own]
    shared = [row for row in dict.fromkeys(every) if _is_shared(row, every)]
    contents = ", ".join(f"[{name[7:]}](#{name.replace(' ', '-')})" for name in commands)
    parts = [_OPENING, f"{contents}.\n", "## Options that many commands take\n", _table(shared)]
    for name, command in commands.items():
        parts += [f"## {name}\n", f"{_text(command.help)}\n"]
        if own := [row for row in rows[name] if row not in shared]:
            parts.append(_table(own))
        if common := [row[0] for row in rows[name] if row in shared]:
            parts.append(f"It {'also ' if own else ''}takes {', '.join(common)}.\n")
    return "\n".join(parts)


def _commands(command: Any, name: str) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield name, command
    for own, each in sorted(getattr(command, "commands", {}).items()):
        if not each.hidden:
            yield from _commands(each, f"{name} {own}")


def _is_shared(row: Row, every: list[Row]) -> bool:
    return row[0].lstrip("*`").startswith("-") and every.count(row) >= _SHARED_BY


def _rows(command: Any) -> Iterator[Row]:
    context = command.context_class(command)
    for parameter in command.params:
        if not parameter.hidden:
            usage = f"`{_usage(parameter)}`"
            yield f"**{usage}**" if parameter.required else usage, _meaning(parameter, context)


def _usage(parameter: Any) -> str:
    value = str(parameter.metavar or parameter.name.upper())
    if parameter.param_type_name == "argument":
        return value + "..." * (parameter.nargs < 0 and not value.endswith("..."))
    flags = ", ".join([*parameter.opts, *parameter.secondary_opts])
    return flags if parameter.is_flag else f"{flags} {parameter.metavar or 'VALUE'}"


def _meaning(parameter: Any, context: Any) -> str:
    sentences = [_text(parameter.help)]
    # Versions of Typer keep an option's choices in different places, but all print them.
    if not parameter.metavar and (listed := _CHOICES.search(parameter.get_help_record(context)[0])):
        sentences.append(f"One of {', '.join(f'`{each}`' for each in listed[0].split('|'))}.")
    if parameter.default not in (None, "", (), []) and parameter.default is not False:
        sentences.append(f"Default: {'on' if parameter.default is True else parameter.default}.")
    return " ".join(filter(None, sentences))


def _text(help_text: str | None) -> str:
    """On one line, with nothing that Markdown would take for a tag or a formula."""
    return re.sub(r"[<$]", r"\\\g<0>", " ".join((help_text or "").split()))


def _table(rows: list[Row]) -> str:
    cells = ([cell.replace("|", "\\|") for cell in row] for row in rows)
    lines = "".join(f"| {usage} | {meaning} |\n" for usage, meaning in cells)
    return f"| Argument or option | Meaning |\n|---|---|\n{lines}"


if __name__ == "__main__":
    sys.stdout.buffer.write(reference().encode())
