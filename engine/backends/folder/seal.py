"""Checksums of a collection's files as the last writer left them.

Edge checks nothing that it reads: given a damaged file it may answer wrongly, panic or abort.
"""

import errno
import json
import os
import re
import time
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from io import FileIO
from pathlib import Path
from typing import Self

from index_config.layout import write_atomically

BLOCK_BYTES, SECONDS_TO_SETTLE = 1 << 16, 0.05
_ZEROS = bytes(BLOCK_BYTES)
_WRITTEN_ONCE = re.compile(r"/(vector_index/.*|matrix\.dat|quantized\.data)$")


@dataclass(frozen=True)
class Seal:
    """`files` has each one's size, time and checksum. A collection is `pristine` if it was sealed
    after every write, and no point was ever deleted from it."""

    files: dict[str, list[int]]
    pristine: bool

    @classmethod
    def of(cls, collection: Path, pristine: bool, earlier: "Seal | None" = None) -> Self:
        files = {}
        for path in filter(Path.is_file, collection.rglob("*")):
            name, stamp = path.relative_to(collection).as_posix(), _stamp(path)
            kept = earlier.files.get(name, []) if earlier and _WRITTEN_ONCE.search(name) else []
            files[name] = kept if kept[:2] == stamp else [*stamp, _checksum(path)]
        return cls(files, pristine)

    @classmethod
    def read(cls, collection: Path) -> Self | None:
        """There is none in format 1, or from the start of a write until its end."""
        try:
            return cls(**json.loads(_path(collection).read_bytes()))
        except (FileNotFoundError, TypeError, ValueError):
            return None

    @staticmethod
    def remove(collection: Path) -> None:
        _path(collection).unlink(missing_ok=True)

    def write(self, collection: Path) -> None:
        write_atomically(_path(collection), json.dumps(asdict(self)).encode())

    def broken(self, collection: Path, thorough: bool = False) -> str | None:
        """A file that differs. Unless `thorough`, those of the same size and time are not read."""
        for name, sealed in self.files.items():
            if not _matches(collection / name, sealed, thorough):
                # A reader writes some files again, unchanged, as it opens and closes.
                time.sleep(SECONDS_TO_SETTLE)
                if not _matches(collection / name, sealed, thorough):
                    return name
        return None


def _path(collection: Path) -> Path:
    return collection / "seal.json"


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


def _matches(path: Path, sealed: list[int], thorough: bool) -> bool:
    try:
        if (stamp := _stamp(path)) == sealed[:2] and not thorough:
            return True
        return stamp[0] == sealed[0] and _checksum(path) == sealed[2]
    except (FileNotFoundError, NotADirectoryError):
        return False


def _checksum(path: Path) -> int:
    """Zeros are left out, so that a sparse file is quick and a copy without holes agrees."""
    total = 0
    with FileIO(path) as file:
        for start, block in _blocks(file):
            if not _ZEROS.startswith(block):
                total = zlib.crc32(block, zlib.crc32(start.to_bytes(8, "little"), total))
    return total


def _blocks(file: FileIO) -> Iterator[tuple[int, bytes]]:
    start = 0
    while True:
        if hasattr(os, "SEEK_DATA"):
            try:
                start = file.seek(start, os.SEEK_DATA) // BLOCK_BYTES * BLOCK_BYTES
            except OSError as error:
                if error.errno == errno.ENXIO:
                    return
        file.seek(start)
        if not (block := file.read(BLOCK_BYTES)):
            return
        yield start, block
        start += BLOCK_BYTES
