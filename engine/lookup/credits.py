"""Whose pictures they are, in a form that can be shown to others."""

import re

from engine.results.items import Item
from engine.results.words import Picture

_LOCAL = re.compile(r"[/\\]|[a-z]:[/\\]|file:", re.IGNORECASE)
_WEB = re.compile(r"(https?://)(?:[^/?#]*@)?(.+)", re.IGNORECASE)


def credited(lang: str, word: str, content_hash: str, origin: str, item: Item | None) -> Picture:
    credit = (item.page_url, item.licence, item.author) if item else ("", "", "")
    return Picture(lang, word, content_hash, origin, *credit)


def public_origin(origin: str) -> str:
    """An address without its password, or a file's name without its folders."""
    if _LOCAL.match(origin):
        return origin.replace("\\", "/").rpartition("/")[2]
    return web_link(origin) or origin


def web_link(address: str) -> str:
    """The address without its password, or nothing if it is not one that is safe to link to."""
    found = _WEB.fullmatch(address)
    return found[1] + found[2] if found else ""
