"""A SQLite file that appears with its first row, and that threads can share."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from index_config.errors import DamageError, StoreError
from index_config.layout import replacing
from index_config.receipts import Receipts

LAST_ROWID, ALWAYS_COMPACTED_BYTES = 1 << 40, 64 << 20
FEWEST_FREED_BYTES = 1 << 20
_FREE_BYTES = "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size"


class Database:
    """`contents` says what is lost with the file. Up to `proven_bytes`, opening it checks it."""

    schema: str
    contents = "its rows"
    proven_bytes = 1 << 20

    def __init__(self, path: Path) -> None:
        self._path, self._receipts = path, Receipts(path.parent)
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._file_number = 0

    def exists(self) -> bool:
        if self._path.exists():
            return True
        if self._receipts.is_lost(self._path.name):
            raise DamageError(f"{self._path} is missing")
        return False

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def verify(self) -> None:
        """Read the whole file, and raise `DamageError` unless it is sound."""
        if self.exists():
            with self._transaction() as connection:
                self._verify_pages(connection)
                for table in _tables(connection):
                    if not all(map(self._is_sound, connection.execute(f"SELECT * FROM {table}"))):
                        raise self._damaged()

    def compact(self) -> None:
        """Leave nothing of deleted rows between and beyond the others."""
        for (free_pages,) in self._select("PRAGMA freelist_count"):
            if free_pages or self._path.stat().st_size < ALWAYS_COMPACTED_BYTES:
                self._select("VACUUM")

    def _shrink(self) -> None:
        """Give back the room of deleted rows once it is most of a large file."""
        for (free,) in self._select(_FREE_BYTES):
            if free > max(FEWEST_FREED_BYTES, self._path.stat().st_size // 2):
                # It needs room for a copy, and can wait for a day when there is some.
                with suppress(StoreError):
                    self._select("VACUUM")

    def salvage(self) -> int:
        """Replace the file by those of its rows that can still be read, and count them."""
        self.close()
        rows = 0
        with self._errors(), replacing(self._path) as scratch, closing(self._new(scratch)) as new:
            for table in _tables(new):
                for row in filter(self._is_sound, _readable_rows(self._path, table)):
                    marks = ", ".join("?" * len(row))
                    statement = f"INSERT OR IGNORE INTO {table} VALUES ({marks})"
                    rows += new.execute(statement, row).rowcount
            new.commit()
        return rows

    def _is_sound(self, row: Sequence[Any]) -> bool:
        """SQLite checks how rows are filed, and never what they hold."""
        return not any(isinstance(value, str) and "\0" * 4 in value for value in row)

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
        with self._errors(), self._lock:
            # An index can be deleted and made again under a long-lived reader.
            if self._connection and not self._is_same_file():
                self._connection.close()
                self._connection = None
            self._connection = self._connection or self._connect()
            with self._connection:
                yield self._connection

    def _is_same_file(self) -> bool:
        try:
            status = self._path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return False
        return status.st_ino == self._file_number and status.st_size > 0

    def _connect(self) -> sqlite3.Connection:
        if not self.exists():
            self._create()
        connection = sqlite3.connect(self._path, 30, check_same_thread=False)
        try:
            # The first read undoes any write that was cut short.
            connection.execute("PRAGMA schema_version")
            status = self._path.stat()
            (page,) = connection.execute("PRAGMA page_size").fetchone()
            # SQLite takes an empty file for a new one, and pads a last page that was cut short.
            if status.st_size < page or status.st_size % page:
                raise self._damaged()
            if status.st_size <= self.proven_bytes:
                self._verify_pages(connection)
            connection.executescript(f"PRAGMA secure_delete = ON; {self.schema}")
        except BaseException:
            connection.close()
            raise
        self._file_number = status.st_ino
        return connection

    def _create(self) -> None:
        """Aside, so that an empty file can only be a damaged one."""
        self._receipts.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._receipts.folder / ".lock"):
            if not self._path.exists():
                with replacing(self._path) as scratch:
                    self._new(scratch).close()
                self._receipts.issue(self._path.name)

    def _new(self, path: Path) -> sqlite3.Connection:
        connection = sqlite3.connect(path)
        connection.executescript(f"PRAGMA journal_mode = OFF; {self.schema}")
        return connection

    def _verify_pages(self, connection: sqlite3.Connection) -> None:
        if connection.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
            raise self._damaged()

    def _damaged(self) -> DamageError:
        return DamageError(f"{self._path} is damaged")

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, UnicodeDecodeError) as error:
            if _is_damage(error):
                raise self._damaged() from error
            raise StoreError(f"Cannot use {self._path}: {error}.") from error


def _is_damage(error: Exception) -> bool:
    """Unlike a lock or a full disk. Python, not SQLite, raises the errors for garbled text."""
    if code := getattr(error, "sqlite_errorcode", None):
        return code & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
    return isinstance(error, sqlite3.OperationalError | UnicodeDecodeError)


def _tables(connection: sqlite3.Connection) -> list[str]:
    query = "SELECT name FROM sqlite_master WHERE type = 'table'"
    return [name for (name,) in connection.execute(query)]


def _readable_rows(path: Path, table: str) -> Iterator[Sequence[Any]]:
    """Where a page cannot be read, ever longer steps are taken to get past it."""
    last, step = 0, 1
    query = f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT 1"
    if not path.exists():
        return
    with closing(sqlite3.connect(path)) as connection:
        # This makes SQLite read a file that is shorter than its header says.
        connection.execute("PRAGMA writable_schema = ON")
        while last < LAST_ROWID:
            row = None
            with suppress(sqlite3.DatabaseError, UnicodeDecodeError):
                if (row := connection.execute(query, [last]).fetchone()) is None:
                    return
            if row and row[0] > last and None not in row:
                last, step = row[0], 1
                yield row[1:]
            else:
                last, step = last + 1 + step // 64, step + 1 + step // 16
