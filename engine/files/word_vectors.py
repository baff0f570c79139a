"""Word vectors in the text format of fastText, word2vec and GloVe, plain or gzipped."""

import gzip
import io
import zlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from engine.arrays import Floats
from engine.files.rows import MAX_LINE_CHARACTERS
from index_config.errors import InputError
from index_config.words import folded, spelling

BLOCK_BYTES = 1 << 24
_Line = tuple[int, str, bytes]


@dataclass(frozen=True)
class WordVectors:
    """In the file's order, which by custom is that of frequency."""

    words: list[str]
    matrix: Floats

    @cached_property
    def rows(self) -> dict[str, int]:
        """The first row of each folded word."""
        rows: dict[str, int] = {}
        for row, word in enumerate(self.words):
            rows.setdefault(folded(word), row)
        return rows


def read_vectors(path: Path, words: Collection[str], commonest: int = 0) -> WordVectors:
    """The file's first `commonest` words, and any case of `words`."""
    tokens: list[str] = []
    blocks: list[Floats] = []
    for dimension, block in _blocks(path, set(map(folded, words)), commonest):
        tokens += [spelling(token) for _, token, _ in block]
        blocks.append(_parsed(block, dimension, path))
    return WordVectors(tokens, np.concatenate(blocks) if blocks else np.empty((0, 0), np.float32))


def read_word_vectors(path: Path, words: Collection[str]) -> dict[str, Floats]:
    """Vectors for those of `words` that have one: as spelt, or else the first in any case."""
    found = read_vectors(path, words)
    exact = {word: row for row, word in reversed(list(enumerate(found.words)))}
    return {
        word: found.matrix[exact.get(word, found.rows[folded(word)])]
        for word in words
        if folded(word) in found.rows
    }


def _blocks(path: Path, wanted: set[str], commonest: int) -> Iterator[tuple[int, list[_Line]]]:
    """Lines to parse, with the dimension that the header states, or else the first line has."""
    block, size, number, dimension = [], 0, 0, 0
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        # Bytes, since only ASCII space and LF separate: other white space occurs in tokens.
        with opener(path, "rb") as file:
            while line := file.readline(MAX_LINE_CHARACTERS):
                number += 1
                head, _, rest = line.rstrip().partition(b" ")
                token = head.decode("utf-8-sig" if number == 1 else "utf-8")
                if "\0" in token or "\t" in token or len(line) == MAX_LINE_CHARACTERS:
                    raise InputError(
                        f"{path}, line {number}: expected a word and its numbers, with spaces "
                        "between them, in UTF-8 text."
                    )
                if not dimension and token.isdecimal() and rest.isdigit() and len(rest) < 6:
                    dimension = int(rest)
                    continue
                if not token.strip():
                    continue
                dimension = dimension or len(rest.split())
                if (commonest := commonest - 1) >= 0 or folded(token) in wanted:
                    block.append((number, token, rest))
                    if (size := size + len(rest)) > BLOCK_BYTES:
                        yield dimension, block
                        block, size = [], 0
    except UnicodeError:
        raise InputError(
            f"{path}, line {number}: this is not UTF-8 text. Binary vectors are not read."
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path} as word vectors: {cause}.") from None
    if block:
        yield dimension, block


def _parsed(block: Sequence[_Line], dimension: int, path: Path) -> Floats:
    import pyarrow as pa
    from pyarrow import csv

    names = list(map(str, range(dimension)))
    try:
        table = csv.read_csv(
            io.BytesIO(b"\n".join(numbers for _, _, numbers in block)),
            csv.ReadOptions(column_names=names, block_size=MAX_LINE_CHARACTERS),
            csv.ParseOptions(delimiter=" ", quote_char=False),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.float32())),
        )
        vectors: Floats = np.column_stack([column.to_numpy() for column in table.columns])
        if vectors.shape == (len(block), dimension) and np.isfinite(vectors).all():
            return vectors
    except pa.ArrowInvalid:
        pass
    # Arrow is quick, but cannot say which line is at fault.
    return np.array([_vector(line, dimension, path) for line in block])


def _vector(line: _Line, dimension: int, path: Path) -> Floats:
    number, token, numbers = line
    try:
        with np.errstate(over="ignore"):
            vector = np.array(numbers.split(), np.float32)
    except ValueError:
        fault = "a value that is not a number"
    else:
        if 0 < len(vector) == dimension and np.isfinite(vector).all():
            return vector
        fault = f"{len(vector)}" if np.isfinite(vector).all() else "a NaN or infinite value"
    raise InputError(
        f"{path}, line {number}: expected a word and {dimension or 'its'} numbers, but "
        f'"{token:.40}" has {fault}.'
    )
