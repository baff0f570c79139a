"""Each distinct picture's thumbnail and vector, shared by all words and languages."""

from collections.abc import Iterable

import numpy as np

from engine.arrays import Halves
from engine.store.database import Database


class Pictures(Database):
    schema = (
        "CREATE TABLE IF NOT EXISTS pictures "
        "(hash BLOB PRIMARY KEY, vector BLOB NOT NULL, thumbnail BLOB NOT NULL)"
    )

    def vector(self, image_hash: bytes) -> Halves | None:
        rows = self._select("SELECT vector FROM pictures WHERE hash = ?", image_hash)
        return np.frombuffer(rows[0][0], "<f2") if rows else None

    def thumbnail(self, image_hash: bytes) -> bytes | None:
        rows = self._select("SELECT thumbnail FROM pictures WHERE hash = ?", image_hash)
        return bytes(rows[0][0]) if rows else None

    def add(self, pictures: Iterable[tuple[bytes, Halves, bytes]]) -> None:
        """Store (hash, vector, thumbnail) triples."""
        rows = [(key, vector.astype("<f2").tobytes(), small) for key, vector, small in pictures]
        self._insert("INSERT OR IGNORE INTO pictures VALUES (?, ?, ?)", rows)

    def discard(self, hashes: Iterable[bytes]) -> None:
        self._delete("DELETE FROM pictures WHERE hash = ?", zip(hashes))
