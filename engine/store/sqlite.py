"""A SQLite file that appears with its first row, and that threads can share."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from index_config.errors import StoreError


class Database:
    schema: str

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._file_number = 0

    def exists(self) -> bool:
        return self._path.exists()

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def fault(self) -> str | None:
        """What SQLite finds wrong with the file, if anything."""
        try:
            verdicts = [row[0] for row in self._select("PRAGMA quick_check(1)") if row[0] != "ok"]
        except StoreError as error:
            verdicts = [str(error.__cause__)]
        return f"{self._path} is damaged ({' '.join(verdicts[0].split())})" if verdicts else None

    def _is_same_file(self) -> bool:
        return self.exists() and self._path.stat().st_ino == self._file_number

    def _select(self, query: str, *parameters: object) -> list[Any]:
        if not self.exists():
            return []
        with self._transaction() as connection:
            return connection.execute(query, parameters).fetchall()

    def _insert(self, statement: str, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            with self._transaction() as connection:
                connection.executemany(statement, rows)

    def _delete(self, statement: str, keys: Iterable[Sequence[object]]) -> None:
        if self.exists():
            with self._transaction() as connection:
                connection.executemany(statement, keys)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                # An index can be deleted and made again under a long-lived reader.
                if self._connection and not self._is_same_file():
                    self._connection.close()
                    self._connection = None
                if self._connection is None:
                    self._path.parent.mkdir(parents=True, exist_ok=True)
                    connection = sqlite3.connect(self._path, 30, check_same_thread=False)
                    connection.executescript(f"PRAGMA secure_delete = ON; {self.schema}")
                    self._connection, self._file_number = connection, self._path.stat().st_ino
                with self._connection:
                    yield self._connection
        except sqlite3.Error as error:
            raise StoreError(f"Cannot use {self._path}: {error}.") from error
