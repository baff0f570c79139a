"""Each distinct picture's thumbnail and vector, shared by all words and languages."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from engine.arrays import Halves
from index_config.errors import StoreError


class Pictures:
    """Safe to share between threads. The file appears with the first picture."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None

    def vector(self, image_hash: bytes) -> Halves | None:
        found = self._column("vector", image_hash)
        return None if found is None else np.frombuffer(found, "<f2")

    def thumbnail(self, image_hash: bytes) -> bytes | None:
        return self._column("thumbnail", image_hash)

    def add(self, pictures: Iterable[tuple[bytes, Halves, bytes]]) -> None:
        """Store (hash, vector, thumbnail) triples."""
        rows = [(key, vector.astype("<f2").tobytes(), small) for key, vector, small in pictures]
        with self._transaction() as database:
            database.executemany("INSERT OR IGNORE INTO pictures VALUES (?, ?, ?)", rows)

    def discard(self, hashes: Iterable[bytes]) -> None:
        if self._path.exists():
            with self._transaction() as database:
                database.executemany("DELETE FROM pictures WHERE hash = ?", zip(hashes))

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _column(self, name: str, image_hash: bytes) -> bytes | None:
        if not self._path.exists():
            return None
        with self._transaction() as database:
            query = f"SELECT {name} FROM pictures WHERE hash = ?"
            row = database.execute(query, [image_hash]).fetchone()
        return None if row is None else bytes(row[0])

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                if self._connection is None:
                    self._connection = sqlite3.connect(self._path, 30, check_same_thread=False)
                    self._connection.executescript(
                        "PRAGMA secure_delete = ON; CREATE TABLE IF NOT EXISTS pictures "
                        "(hash BLOB PRIMARY KEY, vector BLOB NOT NULL, thumbnail BLOB NOT NULL)"
                    )
                with self._connection:
                    yield self._connection
        except sqlite3.Error as error:
            raise StoreError(f"Cannot use {self._path}: {error}.") from error
