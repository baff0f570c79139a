"""What the engine asks of a language's collection."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from struct import Struct
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bytes, Doubles, Floats, Halves, Ints, Mask, PointIds, offsets_of
from index_config.errors import DamageError
from index_config.schema import (
    CONCRETENESS,
    CONTENT_HASH,
    HASH_BYTES,
    HASH_PATTERN,
    ORIGIN,
    RANK,
    WORD,
    point_id,
)

Texts = NDArray[np.object_]

CHECKSUM = "checksum"
# Rounding to float16 moves a squared length by at most half of this.
LENGTH_TOLERANCE = 2**-9
_NEGATIVE_ZERO = 0x8000
_FIELDS: dict[str, Any] = {
    WORD: str,
    CONTENT_HASH: str,
    ORIGIN: str,
    RANK: int,
    CONCRETENESS: (int, float),
}
_HASH = re.compile(HASH_PATTERN)


def texts(values: Sequence[str]) -> Texts:
    """Python strings in an array: fixed-width ones would drop trailing NULs and waste room."""
    return np.array(values, dtype=object)


def hash_list(hashes: Bytes) -> list[bytes]:
    rows: list[bytes] = np.ascontiguousarray(hashes).view(f"V{HASH_BYTES}")[:, 0].tolist()
    return rows


def hex_list(hashes: Bytes) -> list[str]:
    return list(map(bytes.hex, hash_list(hashes)))


def is_unit(vectors: Halves) -> Mask:
    rows = vectors.astype(np.float32)
    with np.errstate(all="ignore"):
        unit: Mask = np.abs(np.einsum("ij,ij->i", rows, rows) - 1) <= LENGTH_TOLERANCE
    return unit


def _is_well_formed(record: Any, dimension: int) -> bool:
    payload = record.payload or {}
    return (
        isinstance(record.id, int)
        and len(record.vector or ()) == dimension
        and all(isinstance(payload.get(name), kind) for name, kind in _FIELDS.items())
        and _HASH.fullmatch(payload[CONTENT_HASH]) is not None
    )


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
        if len(points := cls.salvaged(records, dimension)) < len(records):
            raise DamageError("Qdrant holds damaged images")
        return points

    @classmethod
    def salvaged(cls, records: Sequence[Any], dimension: int) -> Self:
        """As `of`, for those records that are sound. Format 1 gave a record no checksum."""
        records = [record for record in records if _is_well_formed(record, dimension)]
        points = cls._parsed(records, dimension)
        given = np.array([record.payload.get(CHECKSUM, -1) for record in records], np.int64)
        sound = given == points._checksums()
        sound[given < 0] = points[given < 0].rightly_numbered()
        return points[sound & is_unit(points.vectors)]

    @classmethod
    def _parsed(cls, records: Sequence[Any], dimension: int) -> Self:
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
            CHECKSUM: self._checksums().tolist(),
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def rightly_numbered(self) -> Mask:
        """Which ids are those of their word and hash."""
        expected = list(map(point_id, self.words, hash_list(self.hashes)))
        right: Mask = self.ids == np.array(expected, np.uint64)
        return right

    def among(self, other: Self, *names: str) -> Mask:
        """Which points `other` has too, with the same values in the named columns."""
        _, ours, theirs = np.intersect1d(self.ids, other.ids, return_indices=True)
        found = np.zeros(len(self), bool)
        found[ours] = True
        for name in names:
            differ = getattr(self, name)[ours] != getattr(other, name)[theirs]
            found[ours[differ.any(axis=1) if differ.ndim > 1 else differ]] = False
        return found

    def by_word(self) -> tuple[Self, Ints]:
        """The points in order of word and rank, and the offsets of each word."""
        _, word_numbers, sizes = np.unique(self.words, return_inverse=True, return_counts=True)
        return self[np.lexsort((self.ids, self.ranks, word_numbers))], offsets_of(sizes)

    def word_starts(self) -> Ints:
        """The first row of each word, for points that are in word order."""
        return np.flatnonzero(np.append(True, self.words[1:] != self.words[:-1]))

    def _checksums(self) -> Ints:
        """Of all but the rating, which changes. A server need not keep the sign of a zero."""
        bits = self.vectors.astype("<f2").view("<u2")
        bits[bits == _NEGATIVE_ZERO] = 0
        ids, ranks, hashes = self.ids.tolist(), self.ranks.tolist(), hex_list(self.hashes)
        labels = map("{} {} {} {}\n{}".format, ids, ranks, hashes, self.words, self.origins)
        sums = (
            zlib.crc32(row.tobytes() + label.encode())
            for row, label in zip(bits, labels, strict=True)
        )
        return np.fromiter(sums, np.int64, len(self))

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
        """Every point of these words, in any order. `DamageError` if one is not sound."""

    def build_index(self) -> None:
        """Make writes durable, and bring the nearest-neighbour graph up to date."""
