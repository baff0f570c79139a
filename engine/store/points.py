"""What the engine asks of a language's collection."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from struct import Struct
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bytes, Doubles, Floats, Halves, Ints, Mask, PointIds, offsets_of
from index_config.schema import CONCRETENESS, CONTENT_HASH, HASH_BYTES, ORIGIN, RANK, WORD

Texts = NDArray[np.object_]


def texts(values: Sequence[str]) -> Texts:
    """Python strings in an array: fixed-width ones would drop trailing NULs and waste room."""
    return np.array(values, dtype=object)


def hash_list(hashes: Bytes) -> list[bytes]:
    rows: list[bytes] = np.ascontiguousarray(hashes).view(f"V{HASH_BYTES}")[:, 0].tolist()
    return rows


def hex_list(hashes: Bytes) -> list[str]:
    return list(map(bytes.hex, hash_list(hashes)))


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

    @classmethod
    def of(cls, records: Sequence[Any], dimension: int) -> Self:
        """From Qdrant's records, which have an `id`, a `vector` and a `payload`."""
        payloads, pack = [record.payload for record in records], Struct(f"{dimension}f").pack
        vectors = np.frombuffer(b"".join(pack(*record.vector) for record in records), np.float32)
        hashes = bytes.fromhex("".join(payload[CONTENT_HASH] for payload in payloads))
        return cls(
            ids=np.array([record.id for record in records], np.uint64),
            words=texts([payload[WORD] for payload in payloads]),
            vectors=vectors.reshape(-1, dimension).astype(np.float16),
            hashes=np.frombuffer(hashes, np.uint8).reshape(-1, HASH_BYTES),
            ranks=np.array([payload[RANK] for payload in payloads], np.int64),
            origins=texts([payload[ORIGIN] for payload in payloads]),
            concreteness=np.array([payload[CONCRETENESS] for payload in payloads], np.float64),
        )

    def payloads(self) -> list[dict[str, Any]]:
        columns = {
            WORD: self.words.tolist(),
            CONCRETENESS: self.concreteness.tolist(),
            CONTENT_HASH: hex_list(self.hashes),
            RANK: self.ranks.tolist(),
            ORIGIN: self.origins.tolist(),
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def same_as(self, other: Self) -> bool:
        return all(map(np.array_equal, self._columns(), other._columns()))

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
    """Nearest points, best first. Query `i` owns `offsets[i]` to `offsets[i + 1]`.

    Only a server gives their `words`, since its clients may have no pack to find them in.
    """

    ids: PointIds
    scores: Floats
    offsets: Ints
    words: Sequence[str] = ()

    @classmethod
    def of(cls, replies: Sequence[Sequence[Any]]) -> Self:
        return cls(
            np.array([hit.id for reply in replies for hit in reply], np.uint64),
            np.array([hit.score for reply in replies for hit in reply], np.float32),
            offsets_of([len(reply) for reply in replies]),
        )


class Searchable(Protocol):
    def search(self, vectors: Floats, limit: int, min_concreteness: float | None) -> Hits: ...

    def close(self) -> None: ...


class Collection(Searchable, Protocol):
    def has(self, ids: PointIds) -> Mask: ...

    def upsert(self, points: Points) -> None: ...

    def delete(self, ids: PointIds) -> None: ...

    def set_concreteness(self, ids: PointIds, values: Doubles) -> None: ...

    def words(self) -> list[str]: ...

    def read(self, words: Sequence[str]) -> Points:
        """Every point of these words, in any order."""

    def build_index(self) -> None:
        """Make writes durable, and bring the nearest-neighbour graph up to date."""
