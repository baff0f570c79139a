"""Word vectors as fastText, word2vec and GloVe publish them, plain or compressed."""

import io
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from engine.arrays import Floats
from engine.files.rows import MAX_LINE_CHARACTERS
from engine.files.text import open_bytes
from engine.files.vector_lines import Entry, VectorFile
from index_config.errors import InputError
from index_config.layout import File
from index_config.matching import Spellings
from index_config.variants import any_marks
from index_config.words import folded, spelling

BLOCK_BYTES = 1 << 24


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


def read_vectors(
    path: File, words: Collection[str], commonest: int = 0, language: str = ""
) -> WordVectors:
    """The file's first `commonest` words, and those that match `words`.

    A word that the file has only in another spelling, such as without its vowel marks, is listed in
    its own.
    """
    tokens: list[str] = []
    blocks: list[Floats] = []
    cases, kin = set(map(folded, words)), {any_marks(word, language) for word in words}

    def is_wanted(token: str) -> bool:
        return folded(token) in cases or any_marks(token, language) in kin

    with open_bytes(path := Path(path)) as stream:
        file = VectorFile(stream, path)
        for block in _blocks(file, is_wanted, commonest):
            tokens += [spelling(token) for _, token, _ in block]
            blocks.append((_unpacked if file.binary else _parsed)(block, file.dimension, path))
    matrix = np.concatenate(blocks) if blocks else np.empty((0, 0), np.float32)
    return _respelt(WordVectors(tokens, matrix), words, cases, language)


def read_word_vectors(path: File, words: Collection[str], language: str = "") -> dict[str, Floats]:
    """Vectors for those of `words` that have one: as spelt, or else the first that matches."""
    found = read_vectors(path, words, language=language)
    exact = _first_rows(found.words)
    return {
        word: found.matrix[exact.get(word, found.rows[folded(word)])]
        for word in words
        if folded(word) in found.rows
    }


def _respelt(
    found: WordVectors, words: Collection[str], cases: set[str], language: str
) -> WordVectors:
    """A token that is itself none of the words gives its row up, so that it is no rival."""
    if not (lacking := sorted(word for word in words if folded(word) not in found.rows)):
        return found
    tokens, rows = list(found.words), _first_rows(found.words)
    spellings, shared = Spellings(rows, language), []
    for word in lacking:
        if matches := spellings.matching(word):
            row = min(rows[each] for each in matches)
            if folded(tokens[row]) in cases:
                tokens.append(word)
                shared.append(row)
            else:
                tokens[row] = word
    matrix = found.matrix
    return WordVectors(tokens, np.concatenate([matrix, matrix[shared]]) if shared else matrix)


def _first_rows(words: Sequence[str]) -> dict[str, int]:
    return {words[row]: row for row in reversed(range(len(words)))}


def _blocks(
    file: VectorFile, is_wanted: Callable[[str], bool], commonest: int
) -> Iterator[list[Entry]]:
    block, size = [], 0
    for at, entry in enumerate(file.entries()):
        if at < commonest or is_wanted(entry[1]):
            block.append(entry)
            if (size := size + len(entry[2])) > BLOCK_BYTES:
                yield block
                block, size = [], 0
    if block:
        yield block


def _unpacked(block: Sequence[Entry], dimension: int, path: Path) -> Floats:
    values = np.frombuffer(b"".join(numbers for _, _, numbers in block), "<f4")
    vectors = values.reshape(len(block), dimension)
    if len(faulty := np.flatnonzero(~np.isfinite(vectors).all(axis=1))):
        raise InputError(f'{path}: "{block[faulty[0]][1]:.40}" has a NaN or infinite value.')
    return vectors


def _parsed(block: Sequence[Entry], dimension: int, path: Path) -> Floats:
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


def _vector(line: Entry, dimension: int, path: Path) -> Floats:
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
