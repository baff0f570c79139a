"""A temporary map on disk, for joins that would not fit in memory."""

import sqlite3
import zlib
from collections.abc import Iterator

from index_config.errors import StoreError


class Scratch:
    def __init__(self) -> None:
        # SQLite makes a nameless file for this, and deletes it on closing.
        self._connection = sqlite3.connect("")
        self._connection.execute("CREATE TABLE map (key TEXT PRIMARY KEY, value BLOB)")

    def put(self, key: str, value: bytes) -> None:
        try:
            self._connection.execute(
                "REPLACE INTO map VALUES (?, ?)", (key, zlib.compress(value, 1))
            )
        except sqlite3.OperationalError as error:
            raise StoreError(f"Cannot write a temporary file: {error}. TMPDIR moves it.") from None

    def get(self, key: str) -> bytes | None:
        row = self._connection.execute("SELECT value FROM map WHERE key = ?", (key,)).fetchone()
        return zlib.decompress(row[0]) if row else None

    def items(self) -> Iterator[tuple[str, bytes]]:
        for key, value in self._connection.execute("SELECT key, value FROM map"):
            yield key, zlib.decompress(value)

    def close(self) -> None:
        self._connection.close()
