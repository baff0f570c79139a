"""The methods that have a name. One that is listed here appears in every command and in the app."""

from functools import cache

from engine.methods.avgmax import AvgMax
from engine.methods.base import Method
from engine.methods.calibrated.method import Calibrated
from engine.methods.centroid import Centroid
from engine.methods.combined import Combined
from engine.methods.csls import Csls
from engine.methods.edit import Edit
from engine.methods.likely import Likely
from engine.methods.maxmax import MaxMax
from engine.methods.plain import Fittable, Plain, Scorer
from engine.methods.reranked import Reranked
from engine.reader import Reader
from index_config.errors import InputError

ENTRY_POINTS = "pictolex.methods"
AnyMethod = str | Method | Scorer | Fittable

_METHODS: dict[str, Method] = {
    each.name: each
    for each in (
        Likely(),
        Calibrated(),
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
# A pair of languages gets the first of these that is ready for it. The last always is.
DEFAULTS = ("likely", "calibrated")


def register_method(method: Method | Scorer | Fittable, name: str | None = None) -> None:
    """Give your own method a name that every verb, and an app served by this process, accepts."""
    if not isinstance(method, Method):
        method = Plain(method, name)
    if method.name in BUILT_IN:
        raise InputError(f'"{method.name}" is the name of a built-in method: choose another.')
    _METHODS[method.name] = method


def named_methods() -> list[Method]:
    _register_installed()
    return list(_METHODS.values())


def find_method(given: AnyMethod) -> Method:
    if not isinstance(given, str):
        return given if isinstance(given, Method) else Plain(given)
    if given not in _METHODS:
        _register_installed()
    if given not in _METHODS:
        raise InputError(f'"{given}" is no choice of method: use {" or ".join(_METHODS)}.')
    return _METHODS[given]


def method_for(given: AnyMethod | None, reader: Reader, source: str, target: str) -> Method:
    """The method given, or else the default between the languages with these codes."""
    if given is not None:
        return find_method(given)
    usual = map(find_method, DEFAULTS)
    return next(each for each in usual if each.is_ready(reader, source, target))


@cache
def _register_installed() -> None:
    # Reading every package's metadata takes longer than a lookup, so it waits until it is needed.
    from importlib.metadata import entry_points

    for each in entry_points(group=ENTRY_POINTS):
        try:
            register_method(each.load(), each.name)
        except (ImportError, AttributeError) as error:
            raise InputError(
                f'The installed method "{each.name}" does not load: {error}.'
            ) from None
