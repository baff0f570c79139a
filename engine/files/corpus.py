"""Running text, plain or compressed, as a stream of lower-case tokens."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path

import regex

from engine.files.text import open_text
from index_config.errors import InputError

BLOCK_CHARACTERS = 1 << 20
# Joiners are spelling in Persian. A number, and any other mark, is a token but not a word.
_LETTERS = r"\p{L}[\p{L}\p{M}\u200c\u200d]*+"
_TOKEN = regex.compile(rf"{_LETTERS}(?:-{_LETTERS})*+|\d++|[^\s\ufeff]")


def tokens_of(text: str) -> list[str]:
    tokens: list[str] = _TOKEN.findall(unicodedata.normalize("NFC", text.lower()))
    return tokens


def read_tokens(path: Path, encoding: str) -> Iterator[list[str]]:
    """A block at a time, so that a line may be of any length."""
    with open_text(path, encoding) as file:
        held = ""
        while block := file.read(BLOCK_CHARACTERS):
            if "\0" in block:
                raise UnicodeError
            text = held + block
            held = "" if text[-1].isspace() else text.rsplit(maxsplit=1)[-1]
            if len(held) > BLOCK_CHARACTERS:
                raise InputError(f"{path} has no spaces between its words: segment it first.")
            yield tokens_of(text.removesuffix(held))
        yield tokens_of(held)
