"""Files as bytes and as text, plain or compressed."""

import bz2
import codecs
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from index_config.errors import InputError

PEEK_BYTES = 1 << 16


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader]:
    """Any failure to open, unpack or read the file becomes one line."""
    try:
        with _OPENERS.get(path.suffix.lower(), io.FileIO)(path) as file:
            yield io.BufferedReader(file, PEEK_BYTES)
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {cause}.") from None


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[io.TextIOWrapper]:
    with open_bytes(path) as file:
        encoding = stated_encoding(file) or encoding
        try:
            text = io.TextIOWrapper(file, encoding)
        except LookupError:
            raise InputError(f'"{encoding}" is not a text encoding.') from None
        try:
            yield text
        except UnicodeError:
            raise InputError(
                f"{path} is not {encoding} text. Name its encoding with `encoding`, such as "
                "latin-1, cp1252 or utf-16-le."
            ) from None


def stated_encoding(file: io.BufferedReader) -> str | None:
    """Excel's "Unicode text" says by its byte order mark that it is UTF-16."""
    head = file.peek(4)
    marked = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return "utf-16" if marked and not head.startswith(codecs.BOM_UTF32_LE) else None


def _only_member(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        names = [each for each in archive.namelist() if not each.startswith("__MACOSX")]
        if len(names := [each for each in names if not each.endswith("/")]) != 1:
            raise InputError(f"{path} holds {len(names)} files. Unpack it, and give one of them.")
        try:
            return archive.open(names[0])
        except RuntimeError as error:
            raise zipfile.BadZipFile(error) from None


_OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".dz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
}
