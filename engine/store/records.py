"""Small values by topic and key, which any command may write at any time."""

from collections.abc import Iterable, Mapping
from typing import Protocol

from engine.store.sqlite import Database
from index_config.schema import content_hash


class Records(Protocol):
    """A call that returns has been stored durably. Each value is replaced whole or not at all."""

    def get(self, topic: str, keys: Iterable[str]) -> dict[str, bytes]:
        """The values of those keys that have one."""

    def scan(self, topic: str) -> dict[str, bytes]: ...

    def put(self, topic: str, values: Mapping[str, bytes]) -> None: ...

    def delete(self, topic: str, keys: Iterable[str]) -> None: ...

    def topics(self) -> list[str]: ...

    def close(self) -> None: ...


def version_of(value: bytes) -> str:
    return content_hash(value).hex()


class FileRecords(Database):
    schema = "CREATE TABLE IF NOT EXISTS records (topic, key, value, PRIMARY KEY (topic, key))"
    contents, proven_bytes = "the reviews", 32 << 20

    def get(self, topic: str, keys: Iterable[str]) -> dict[str, bytes]:
        query = "SELECT key, value FROM records WHERE topic = ? AND key = ?"
        return dict(row for key in keys for row in self._select(query, topic, key))

    def scan(self, topic: str) -> dict[str, bytes]:
        return dict(self._select("SELECT key, value FROM records WHERE topic = ?", topic))

    def put(self, topic: str, values: Mapping[str, bytes]) -> None:
        rows = [(topic, key, value) for key, value in values.items()]
        self._insert("REPLACE INTO records VALUES (?, ?, ?)", rows)

    def delete(self, topic: str, keys: Iterable[str]) -> None:
        statement = "DELETE FROM records WHERE topic = ? AND key = ?"
        self._delete(statement, [(topic, key) for key in keys])
        self._shrink()

    def topics(self) -> list[str]:
        return [row[0] for row in self._select("SELECT DISTINCT topic FROM records ORDER BY 1")]
