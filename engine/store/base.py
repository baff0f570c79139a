"""What the engine asks of a language's collection."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bytes, Doubles, Floats, Halves, Ints, Mask, PointIds, offsets_of

Texts = NDArray[np.object_]


def texts(values: Sequence[str]) -> Texts:
    """Python strings in an array: fixed-width ones would drop trailing NULs and waste room."""
    return np.array(values, dtype=object)


def hash_list(hashes: Bytes) -> list[bytes]:
    return [row.tobytes() for row in hashes]


@dataclass(frozen=True)
class Points:
    """(word, image) pairs as columns. Vectors have unit length."""

    ids: PointIds
    words: Texts
    vectors: Halves
    hashes: Bytes
    ranks: Ints
    origins: Texts
    concreteness: Doubles

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: Ints | Mask | slice) -> Self:
        return type(self)(*(column[rows] for column in self._columns()))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        columns = zip(*(part._columns() for part in parts), strict=True)
        return cls(*(np.concatenate(column) for column in columns))

    def by_word(self) -> tuple[Self, Ints]:
        """The points in order of word and rank, and the offsets of each word."""
        _, word_numbers, sizes = np.unique(self.words, return_inverse=True, return_counts=True)
        return self[np.lexsort((self.ids, self.ranks, word_numbers))], offsets_of(sizes)

    def word_starts(self) -> Ints:
        """The first row of each word, for points that are in word order."""
        return np.flatnonzero(np.append(True, self.words[1:] != self.words[:-1]))

    def _columns(self) -> list[NDArray[Any]]:
        return [getattr(self, field.name) for field in fields(self)]


@dataclass(frozen=True)
class Hits:
    """Nearest points, best first. Query `i` owns `offsets[i]` to `offsets[i + 1]`."""

    ids: PointIds
    scores: Floats
    offsets: Ints


class Collection(Protocol):
    def has(self, ids: PointIds) -> Mask: ...

    def upsert(self, points: Points) -> None: ...

    def delete(self, ids: PointIds) -> None: ...

    def set_concreteness(self, ids: PointIds, values: Doubles) -> None: ...

    def words(self) -> list[str]: ...

    def read(self, words: Sequence[str]) -> Points:
        """Every point of these words, in any order."""

    def search(self, vectors: Floats, limit: int, min_concreteness: float | None) -> Hits: ...

    def build_index(self) -> None:
        """Make writes durable, and bring the nearest-neighbour graph up to date."""

    def close(self) -> None: ...
