"""The methods that have a name. One that is listed here appears in every command and in the app."""

import re
from contextlib import suppress
from copy import copy
from functools import cache
from typing import TYPE_CHECKING

from engine.methods.avgmax import AvgMax
from engine.methods.base import ListMethod, Method
from engine.methods.calibrated.method import Calibrated
from engine.methods.centroid import Centroid
from engine.methods.combined import Combined
from engine.methods.csls import Csls
from engine.methods.edit import Edit
from engine.methods.gloss import Gloss
from engine.methods.likely import Likely
from engine.methods.maxmax import MaxMax
from engine.methods.plain import Fittable, Plain, Scorer
from engine.methods.reranked import Reranked
from engine.pack.language import Language
from engine.reader import Reader
from index_config.errors import InputError, UnknownLanguageError
from index_config.languages import named

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINTS, MOST_NAME_CHARACTERS = "pictolex.methods", 64
AnyMethod = str | Method | Scorer | Fittable

# It is the default for a target without pictures, and is asked when no pictured word fits.
GLOSS = Gloss()
_METHODS: dict[str, Method] = {
    each.name: each
    for each in (
        Likely(),
        Calibrated(),
        GLOSS,
        AvgMax(),
        MaxMax(),
        Plain(Centroid()),
        Plain(Csls()),
        Edit(),
        Combined(),
        Reranked(),
    )
}
BUILT_IN = tuple(_METHODS)
# A target with pictures gets the first of these that is ready for it. The last always is.
DEFAULTS = ("likely", "calibrated")


def register_method(method: Method | Scorer | Fittable, name: str | None = None) -> None:
    """Give your own method a name that every verb, and an app served by this process, accepts."""
    method = _named(method, name)
    _METHODS[method.name] = method


def named_methods() -> list[Method]:
    """An installed one that does not load is left out. Asking for it by name gives the cause."""
    found = []
    for name in _names():
        with suppress(InputError):
            found.append(find_method(name))
    return found


def find_method(given: AnyMethod) -> Method:
    if not isinstance(given, str):
        return _as_method(given, None)
    if given not in _METHODS:
        if given not in _installed():
            raise InputError(f'"{given}" is no choice of method: use {" or ".join(_names())}.')
        try:
            loaded = _installed()[given].load()
            _METHODS[given] = _named(loaded() if isinstance(loaded, type) else loaded, given)
        except Exception as error:
            cause = " ".join(str(error).split()).rstrip(".") or type(error).__name__
            raise InputError(f'The installed method "{given}" does not load: {cause}.') from error
    return _METHODS[given]


def method_for(given: AnyMethod | None, reader: Reader, source: str, target: str) -> Method:
    """The method given, or else the default between the languages with these codes."""
    if given is not None:
        return find_method(given)
    if not reader.pictured(target):
        return GLOSS
    usual = map(find_method, DEFAULTS)
    return next(each for each in usual if each.is_ready(reader, source, target))


def ready_methods(reader: Reader, source: str, target: str) -> list[Method]:
    has_pictures = reader.pictured(target) is not None
    usable = (each for each in named_methods() if has_pictures or isinstance(each, ListMethod))
    return [each for each in usable if each.is_ready(reader, source, target)]


def pictured_target(method: Method, reader: Reader, target: str) -> Language:
    """The language with this code, for a method that needs its pictures."""
    if not reader.pictured(target) and GLOSS.is_ready(reader, target, target):
        raise UnknownLanguageError(
            f'The index has no {named(target)} pictures, which the method "{method.name}" needs. '
            f"Ingest some, or use `method` {GLOSS.name}."
        )
    return reader.language(target)


def _as_method(given: Method | Scorer | Fittable, name: str | None) -> Method:
    if not isinstance(given, Method):
        return Plain(given, name)
    if name or not hasattr(given, "name"):
        given = copy(given)
        given.name = name or type(given).__name__
    return given


def _named(given: Method | Scorer | Fittable, name: str | None) -> Method:
    method = _as_method(given, name)
    if method.name in BUILT_IN:
        raise InputError(f'"{method.name}" is the name of a built-in method: choose another.')
    # Commands take lists of names, with commas between them.
    if not re.fullmatch(rf"\w[\w.+-]{{0,{MOST_NAME_CHARACTERS - 1}}}", method.name):
        raise InputError(
            f'"{method.name}" is no name for a method. Give it a `name` of at most '
            f"{MOST_NAME_CHARACTERS} letters, digits and hyphens."
        )
    return method


def _names() -> list[str]:
    return list(dict.fromkeys([*_METHODS, *_installed()]))


@cache
def _installed() -> dict[str, "EntryPoint"]:
    # Reading every package's metadata takes longer than a lookup, so it waits until it is needed.
    from importlib.metadata import entry_points

    return {each.name: each for each in entry_points(group=ENTRY_POINTS)}
