"""Pictolex translates words through pictures. Start with `Index`."""

from importlib import import_module
from typing import TYPE_CHECKING

from index_config.errors import PictolexError, UnknownWordError

if TYPE_CHECKING:
    from engine.api.index import Index
    from engine.embed.own import Model
    from engine.methods.plain import Words
    from engine.methods.registry import register_method
    from engine.pack.language import SourceWord

__all__ = [
    "Index",
    "Model",
    "PictolexError",
    "SourceWord",
    "UnknownWordError",
    "Words",
    "register_method",
]
_MODULES = {
    "Index": "api.index",
    "Model": "embed.own",
    "SourceWord": "pack.language",
    "Words": "methods.plain",
    "register_method": "methods.registry",
}


def __getattr__(name: str) -> object:
    # They bring in most of the engine, which the Qdrant process can do without.
    if name in _MODULES:
        return getattr(import_module(f"engine.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
