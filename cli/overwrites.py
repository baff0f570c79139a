"""One rule for every command: its outputs are checked against all else that it names.

An output is `--output`, or has the metavar OUTPUT. Any other argument counts as an input, so the
writers refuse an existing file that a command forgot to declare.
"""

import os
from collections.abc import Callable, Collection
from contextlib import nullcontext
from functools import wraps
from typing import Any

from typer.core import TyperGroup

from cli.options import open_index
from index_config.outputs import Inputs, check_outputs

OUTPUT = "OUTPUT"


class GuardedGroup(TyperGroup):
    """The application's class, so that the rule holds however the application is run."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        guard_outputs(self)


def guard_outputs(command: Any) -> None:
    """`command` is Typer's tree of them."""
    for each in getattr(command, "commands", {}).values():
        guard_outputs(each)
    if command.callback:
        outputs = [each.name for each in command.params if _is_output(each)]
        uses_index = any("--index" in each.opts and not each.hidden for each in command.params)
        command.callback = _guarded(command.callback, outputs, uses_index)


def _guarded(run: Callable[..., Any], outputs: Collection[str], uses_index: bool) -> Any:
    @wraps(run)
    def guarded(**given: Any) -> Any:
        written = [file for name in outputs for file in _texts(given[name])]
        read = [file for name in given.keys() - outputs for file in _texts(given[name])]
        with Inputs(read):
            if written:
                place = next(iter(_texts(given.get("place"))), None)
                # An open index guards the files that it was fed.
                with open_index(place) if uses_index else nullcontext():
                    check_outputs(written)
            return run(**given)

    return guarded


def _is_output(parameter: Any) -> bool:
    return "--output" in parameter.opts or parameter.metavar == OUTPUT


def _texts(value: object) -> list[str]:
    values = value if isinstance(value, list | tuple) else [value]
    return [os.fspath(each) for each in values if isinstance(each, str | os.PathLike)]
