"""Each distinct picture's thumbnail and vector, shared by all words and languages."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

import numpy as np

from engine.arrays import Halves
from engine.store.points import is_unit
from engine.store.records import Records
from engine.store.sqlite import Database

Picture = tuple[bytes, Halves, bytes]
"""Its content hash, vector and thumbnail."""
_JPEG_ENDS = b"\xff\xd8", b"\xff\xd9"
# Less than a disk's sector, and more than the 240 zeros that a thumbnail of one colour can have.
_ZEROED = bytes(384)


class Pictures(Protocol):
    def vector(self, image_hash: bytes) -> Halves | None: ...

    def thumbnail(self, image_hash: bytes) -> bytes | None: ...

    def read(self, hashes: Iterable[bytes]) -> list[Picture]:
        """Those that are stored."""

    def add(self, pictures: Iterable[Picture]) -> None: ...

    def discard(self, hashes: Iterable[bytes]) -> None: ...

    def is_empty(self) -> bool: ...

    def close(self) -> None: ...


class FilePictures(Database):
    schema = (
        "CREATE TABLE IF NOT EXISTS pictures "
        "(hash BLOB PRIMARY KEY, vector BLOB NOT NULL, thumbnail BLOB NOT NULL)"
    )
    contents = "the thumbnails"

    def vector(self, image_hash: bytes) -> Halves | None:
        return next((vector for _, vector, _ in self.read([image_hash])), None)

    def thumbnail(self, image_hash: bytes) -> bytes | None:
        return next((small for _, _, small in self.read([image_hash])), None)

    def read(self, hashes: Iterable[bytes]) -> list[Picture]:
        query = "SELECT * FROM pictures WHERE hash = ?"
        rows = [row for key in hashes for row in self._select(query, key)]
        if not all(map(self._is_sound, rows)):
            raise self._damaged()
        return [(key, _halves(vector), small) for key, vector, small in rows]

    def add(self, pictures: Iterable[Picture]) -> None:
        rows = [(key, _bytes(vector), small) for key, vector, small in pictures]
        self._insert("INSERT OR IGNORE INTO pictures VALUES (?, ?, ?)", rows)

    def discard(self, hashes: Iterable[bytes]) -> None:
        self._delete("DELETE FROM pictures WHERE hash = ?", zip(hashes))

    def is_empty(self) -> bool:
        return not self._select("SELECT 1 FROM pictures LIMIT 1")

    def _is_sound(self, row: Sequence[Any]) -> bool:
        _, vector, small = row
        return (
            isinstance(vector, bytes)
            and isinstance(small, bytes)
            and not is_cut_jpeg(small)
            and _ZEROED not in small
            and len(vector) % 2 == 0
            and bool(is_unit(_halves(vector)[None]))
        )


class RecordedPictures:
    """A picture counts as stored once it has a vector, so that is written last and erased first."""

    def __init__(self, records: Records) -> None:
        self._records = records

    def vector(self, image_hash: bytes) -> Halves | None:
        return next(map(_halves, self._records.get("vector", [image_hash.hex()]).values()), None)

    def thumbnail(self, image_hash: bytes) -> bytes | None:
        return self._records.get("thumbnail", [image_hash.hex()]).get(image_hash.hex())

    def read(self, hashes: Iterable[bytes]) -> list[Picture]:
        vectors = self._records.get("vector", map(bytes.hex, hashes))
        thumbnails = self._records.get("thumbnail", vectors).items()
        return [(bytes.fromhex(key), _halves(vectors[key]), small) for key, small in thumbnails]

    def add(self, pictures: Iterable[Picture]) -> None:
        rows = list(pictures)
        self._records.put("thumbnail", {key.hex(): small for key, _, small in rows})
        self._records.put("vector", {key.hex(): _bytes(vector) for key, vector, _ in rows})

    def discard(self, hashes: Iterable[bytes]) -> None:
        keys = list(map(bytes.hex, hashes))
        for topic in ("vector", "thumbnail"):
            self._records.delete(topic, keys)

    def is_empty(self) -> bool:
        return "thumbnail" not in self._records.topics()

    def close(self) -> None:
        """The records are the index's."""


def is_cut_jpeg(data: bytes) -> bool:
    return (data[:2], data[-2:]) != _JPEG_ENDS


def _halves(data: bytes) -> Halves:
    return np.frombuffer(data, "<f2")


def _bytes(vector: Halves) -> bytes:
    return vector.astype("<f2").tobytes()
