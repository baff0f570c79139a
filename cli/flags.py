"""What holds for the options of every command. A `command` here is Typer's tree of them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from index_config.errors import InputError


def refuse_repeats(command: Any, arguments: Sequence[str]) -> None:
    """An option that takes one value would silently keep the last of several."""
    while arguments and arguments[0] in getattr(command, "commands", ()):
        command, arguments = command.commands[arguments[0]], arguments[1:]
    parser = command.make_parser(command.context_class(command, resilient_parsing=True))
    for option, count in Counter(parser.parse_args(list(arguments))[2]).items():
        if count > 1 and not option.multiple and not option.is_flag:
            raise InputError(f"{_flag(option)} is given {count} times, and takes one value here.")


def with_flags(message: str, command: Any) -> str:
    """The engine's message, with each `option` that it names spelt as the command line's flag."""
    flags = dict(_flags(command))
    return re.sub(r"`([a-z_]+)`", lambda named: flags.get(named[1], named[0]), message)


def _flags(command: Any) -> Iterator[tuple[str, str]]:
    for parameter in command.params:
        if (flag := _flag(parameter)).startswith("-"):
            yield parameter.name, flag
            yield flag.lstrip("-").replace("-", "_"), flag
    for each in getattr(command, "commands", {}).values():
        yield from _flags(each)


def _flag(parameter: Any) -> str:
    return str(max(parameter.opts, key=len))
