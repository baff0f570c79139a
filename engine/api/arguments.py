"""A misspelt option is an expected failure, whose message names the right ones."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, get_args, get_type_hints

from index_config.errors import UnknownOptionError

Class = TypeVar("Class", bound=type)


def with_checked_options(facade: Class) -> Class:
    for name, verb in inspect.getmembers(facade, inspect.isfunction):
        if name == "__init__" or not name.startswith("_"):
            setattr(facade, name, _checked(verb, facade.__name__ if name == "__init__" else name))
    return facade


def _checked(verb: Callable[..., Any], name: str) -> Callable[..., Any]:
    known: list[str] = []

    @wraps(verb)
    def checking(*arguments: object, **options: object) -> Any:
        if options and not known:
            known.extend(_option_names(verb))
        for option in options:
            if option not in known:
                choices = f"It takes {', '.join(known)}." if known else "It takes none."
                raise UnknownOptionError(f'{name}() has no option "{option}". {choices}')
        return verb(*arguments, **options)

    return checking


def _option_names(verb: Callable[..., Any]) -> list[str]:
    names: list[str] = []
    for each in list(inspect.signature(verb).parameters.values())[1:]:
        if each.kind == each.VAR_KEYWORD:
            # It is annotated as `Unpack[SomeTypedDict]`.
            names += get_type_hints(*get_args(get_type_hints(verb)[each.name]))
        else:
            names.append(each.name)
    return names
