"""The entries of a word-vector file, as text or in word2vec's binary format, not yet parsed."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from engine.files.rows import MAX_LINE_CHARACTERS
from engine.files.text import stated_encoding
from index_config.errors import InputError

Entry = tuple[int, str, bytes]
"""Its number in the file, its token, and its values."""

_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d+) (\d{1,5}) *\r?(?:\n|\Z)")
_NUMBER = re.compile(rb"[-+]?(?:[\d.]+(?:e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_TEXT_ROW = re.compile(rb"\s*[^\n]*(?: [-+.\deE]+){2} *\r?\n")
_NOT_TEXT = re.compile("[\0-\b\x0e-\x1f\ufffd].", re.DOTALL)
_LONGEST_TOKEN = 4096


class VectorFile:
    """`dimension` is what the header states, or else what the first line has."""

    def __init__(self, file: io.BufferedReader, path: Path) -> None:
        self._file, self._path, self.dimension = file, path, 0
        head = file.peek()
        if head.startswith(_FASTTEXT_MAGIC):
            raise InputError(
                f"{path} is a fastText model, not a list of word vectors. Give the .vec file that "
                "is published beside it."
            )
        header = _HEADER.match(head)
        rest = head[header.end() :] if header else b""
        self.binary = not _TEXT_ROW.match(rest) and bool(
            _NOT_TEXT.search(rest[:_LONGEST_TOKEN].decode(errors="replace"))
        )

    def entries(self) -> Iterator[Entry]:
        return self._records() if self.binary else self._lines()

    def _lines(self) -> Iterator[Entry]:
        # Bytes, since only ASCII space and LF separate: other white space occurs in tokens.
        lines = iter(lambda: self._file.readline(MAX_LINE_CHARACTERS), b"")
        if encoding := stated_encoding(self._file):
            lines = map(str.encode, io.TextIOWrapper(self._file, encoding, "replace", "\n"))
        for number, line in enumerate(lines, start=1):
            if not self.dimension and (header := _HEADER.fullmatch(line)):
                self.dimension = int(header[2])
                continue
            head, rest = self._split(line.removeprefix(codecs.BOM_UTF8).rstrip())
            where = f"{self._path}, line {number}"
            try:
                token = head.decode()
            except UnicodeError:
                raise InputError(f"{where}: this is not UTF-8 text.") from None
            if "\0" in token or "\t" in token or len(line) >= MAX_LINE_CHARACTERS:
                raise InputError(
                    f"{where}: expected a word and its numbers, with spaces between them, in UTF-8 "
                    "text."
                )
            if token.strip():
                self.dimension = self.dimension or len(rest.split())
                yield number, token, rest

    def _split(self, line: bytes) -> tuple[bytes, bytes]:
        """A token may hold spaces, as GloVe's ". . ." and "route 66" do."""
        head, _, rest = line.partition(b" ")
        if rest.count(b" ") < self.dimension:
            return head, rest
        parts = rest.split()
        words = (at for at, part in enumerate(parts) if _NUMBER.fullmatch(part))
        extra = len(parts) - self.dimension if self.dimension else next(words, 0)
        if extra <= 0:
            return head, rest
        last, values = parts[extra - 1], b" ".join(parts[extra:])
        # One value too many is a fault, and must not pass for the end of a token.
        if _NUMBER.fullmatch(last) and last != b"." and not (last.isdigit() and b"." in values):
            return head, rest
        return b" ".join([head, *parts[:extra]]), values

    def _records(self) -> Iterator[Entry]:
        """A token, a space and little-endian floats. Some writers add a line feed."""
        words, self.dimension = map(
            int, self._file.readline().removeprefix(codecs.BOM_UTF8).split()
        )
        size, held, at = 4 * self.dimension, b"", 0
        for number in count(1):
            if len(held) - at < _LONGEST_TOKEN + size:
                held, at = held[at:] + self._file.read(MAX_LINE_CHARACTERS), 0
            space = held.find(b" ", at, at + _LONGEST_TOKEN)
            if number > words and not held[at:].strip():
                return
            if number > words or space < 0 or space + size >= len(held):
                raise InputError(
                    f"{self._path} is cut short or damaged: its header promises {words:,} binary "
                    f"vectors of {self.dimension} numbers."
                )
            # word2vec cuts long tokens short, even within a letter.
            token, at = held[at:space].lstrip(b"\n").decode(errors="replace"), space + 1 + size
            yield number, token, held[space + 1 : at]
