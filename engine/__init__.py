"""Pictolex translates words through pictures. Start with `Index`."""

from typing import TYPE_CHECKING

from index_config.errors import PictolexError, UnknownWordError

if TYPE_CHECKING:
    from engine.index import Index

__all__ = ["Index", "PictolexError", "UnknownWordError"]


def __getattr__(name: str) -> object:
    # `Index` brings in most of the engine, which `--help` and the Qdrant process can do without.
    if name == "Index":
        from engine.index import Index

        return Index
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
