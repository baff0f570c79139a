"""Whose pictures they are, and where they came from, in a form that can be shown to others."""

import re
from dataclasses import replace

from engine.results.items import Item
from engine.results.words import Picture
from index_config.schema import content_hash
from index_config.words import spelling

DIGEST_BYTES = 5
_ROOT = r"(?:~?[/\\]|[a-z]:[/\\]|file:[/\\]*)"
_LOCAL = re.compile(_ROOT, re.IGNORECASE)
_WEB = re.compile(r"https?://.+", re.IGNORECASE)
_ARCHIVE = re.compile(r"\.(?:tar|tgz|gz|bz2|xz|zip)(?=#)", re.IGNORECASE)
_FOLDERS = re.compile(rf"""(?<![^\s"'(=]){_ROOT}(?:[^\s/\\][^/\\\n]*[/\\])+""", re.IGNORECASE)
_LOGIN = re.compile(r"(?<=://)(?:[^/?#]*@|[^/?#:@\s]+:(?!\d*(?:[/?#\s]|$))\S*@)")
_SECRET = re.compile(
    r"([?&;#](?:[\w.-]*[_.-])?"
    r"(?:(pass(?:word|wd)?|pwd?)|secret|(?:access|auth)?token|(?:api)?key|auth|sig(?:nature)?"
    r"|credential)=)(?!hidden)([^&;#\s]+)",
    re.IGNORECASE,
)


def credited(lang: str, word: str, content_hash: str, origin: str, item: Item | None) -> Picture:
    credit = (item.page_url, item.licence, item.author) if item else ("", "", "")
    return Picture(lang, word, content_hash, origin, *credit)


def public_origin(origin: str) -> str:
    """An address without its password, or a file's name without its folders."""
    if _LOCAL.match(origin):
        return origin.replace("\\", "/").rpartition("/")[2]
    return _without_secrets(origin)


def distinct_origin(origin: str, word: str) -> str:
    """As `public_origin`, but a digest stands for the folders, so that two 1.jpg stay two.

    A file keeps its word's folder, and an archive's member the folder that it is in.
    """
    outer, *members = _ARCHIVE.sub("\\g<0>\0", origin).split("\0#")
    if _LOCAL.match(outer):
        *folders, name = re.split(r"[/\\]", outer)
        outer = _abridged([*folders, name], 2 if word in map(spelling, folders[-1:]) else 1)
    inner = (_abridged(re.split(r"[/\\]", member), 2) for member in members)
    return "#".join([_without_secrets(outer), *inner])


def public_item(item: Item) -> Item:
    return replace(
        item,
        origin=distinct_origin(item.origin, item.word),
        cause=public_text(item.cause),
        page_url=public_text(item.page_url),
        licence=public_text(item.licence),
        author=public_text(item.author),
    )


def public_text(text: str) -> str:
    """Any text, without the folders of the files and the passwords of the addresses in it."""
    return _FOLDERS.sub("", _without_secrets(text)) if "/" in text or "\\" in text else text


def web_link(address: str) -> str:
    """The address without its password, or nothing if it is not one that is safe to link to."""
    return _without_secrets(address) if _WEB.fullmatch(address) else ""


def _abridged(parts: list[str], kept: int) -> str:
    hidden = parts[: max(len(parts) - kept, not parts[0])]
    return "/".join([_digest("/".join(hidden)), *parts[len(hidden) :]] if hidden else parts)


def _without_secrets(text: str) -> str:
    def hidden(found: re.Match[str]) -> str:
        # A token may be all that tells two addresses apart. A password's digest could be guessed.
        return f"{found[1]}hidden" + ("" if found[2] else f"-{_digest(found[3])}")

    return _SECRET.sub(hidden, _LOGIN.sub("", text))


def _digest(text: str) -> str:
    return content_hash(text.encode(errors="backslashreplace"))[:DIGEST_BYTES].hex()
