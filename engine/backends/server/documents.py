"""An index's named files, as records: parts that fit a request, and a head that lists them."""

import secrets

from engine.backends.server.records import ServerRecords
from index_config.errors import IndexFormatError

HEADS, PARTS, PART_BYTES = "document", "part", 2 << 20


class ServerDocuments:
    def __init__(self, records: ServerRecords) -> None:
        self._records = records

    def read(self, name: str) -> bytes | None:
        tried = None
        while (head := self.version(name)) is not None:
            keys = head.split()
            parts = [self._records.get(PARTS, [key]).get(key) for key in keys]
            if None not in parts:
                return b"".join(filter(None, parts))
            # Unless it was replaced as we read it, a part is lost.
            if head == tried:
                raise IndexFormatError(f"The index's {name} is damaged: a part is missing.")
            tried = head
        return None

    def write(self, name: str, data: bytes) -> None:
        self._store(name, data, replace=True)

    def create(self, name: str, data: bytes) -> bytes:
        if self.version(name) is None:
            self._store(name, data, replace=False)
        return self.read(name) or data

    def delete(self, name: str) -> None:
        parts = (self.version(name) or "").split()
        self._records.delete(HEADS, [name])
        self._records.delete(PARTS, parts)

    def version(self, name: str) -> str | None:
        head = self._records.get(HEADS, [name]).get(name)
        return None if head is None else head.decode()

    def names(self) -> list[str]:
        return sorted(self._records.versions(HEADS))

    def _store(self, name: str, data: bytes, replace: bool) -> None:
        parts = {
            secrets.token_hex(8): data[start : start + PART_BYTES]
            for start in range(0, len(data), PART_BYTES)
        }
        before = (self.version(name) or "").split()
        self._records.put(PARTS, parts)
        self._records.put(HEADS, {name: " ".join(parts).encode()}, replace=replace)
        self._records.delete(PARTS, {*before, *parts} - set((self.version(name) or "").split()))
