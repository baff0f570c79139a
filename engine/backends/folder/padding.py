"""The zeros that end Edge's files, which are cut off while no process has the collection open.

Edge gives even an empty collection some 150 MB of sparse files, and an archive or a synced folder
would hold every byte. Only the holder of the collection's `LOCK` may change a file's length.
"""

import errno
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import FileIO
from pathlib import Path
from typing import Self

from index_config.layout import write_atomically

BLOCK_BYTES = 1 << 16
LENGTHS, LOCK = "lengths.json", "open.lock"
_ZEROS = bytes(BLOCK_BYTES)


@dataclass(frozen=True)
class Padding:
    """`lengths` has each padded file's length without its zeros, and with them."""

    collection: Path
    lengths: dict[str, tuple[int, int]]

    @classmethod
    def read(cls, collection: Path) -> Self:
        """Format 1 has none."""
        try:
            stored = json.loads((collection / LENGTHS).read_bytes()).items()
            return cls(collection, {name: (int(cut), int(full)) for name, (cut, full) in stored})
        except (FileNotFoundError, AttributeError, TypeError, ValueError):
            return cls(collection, {})

    @classmethod
    def record(cls, collection: Path) -> Self:
        """For files that all have their full length."""
        lengths = {}
        for name, path in files_of(collection).items():
            if (used := _used_bytes(path)) < (size := path.stat().st_size):
                lengths[name] = used, size
        write_atomically(collection / LENGTHS, json.dumps(lengths).encode())
        return cls(collection, lengths)

    def full_size(self, name: str, size: int) -> int:
        """A size that is neither of the file's two lengths is damage, and is left to show."""
        cut, full = self.lengths.get(name, (size, size))
        return full if size == cut else size

    def has_room(self) -> bool:
        """Some file systems give room to zeros, or to those that are read through a map. Where
        there is none, that ends the process."""
        needed = sum(full - cut for cut, full in self.lengths.values())
        return needed <= shutil.disk_usage(self.collection).free

    def restore(self) -> None:
        for name, path in self._files():
            if (full := self.full_size(name, size := path.stat().st_size)) > size:
                _resize(path, full)

    def cut(self) -> None:
        for name, path in self._files():
            cut, full = self.lengths[name]
            # A file that cannot be cut only takes more room.
            with suppress(OSError):
                if path.stat().st_size == full and not any(used_blocks(path, cut)):
                    _resize(path, cut)

    def _files(self) -> Iterator[tuple[str, Path]]:
        """Only the collection's own, whatever the list names."""
        found = files_of(self.collection).items() if self.lengths else ()
        return ((name, path) for name, path in found if name in self.lengths)


def files_of(collection: Path) -> dict[str, Path]:
    paths = sorted(each for each in collection.rglob("*") if each.is_file() and each.name != LOCK)
    return {path.relative_to(collection).as_posix(): path for path in paths}


def used_blocks(path: Path, start: int = 0) -> Iterator[tuple[int, bytes]]:
    """Each block that is not all zeros, with where it starts. Holes are not read."""
    with FileIO(path) as file:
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
            if not _ZEROS.startswith(block):
                yield start, block
            start += BLOCK_BYTES


def _used_bytes(path: Path) -> int:
    """In whole blocks, which are the same to a checksum with the zeros or without."""
    if (size := path.stat().st_size) <= BLOCK_BYTES:
        return size
    if any(used_blocks(path, (size - 1) // BLOCK_BYTES * BLOCK_BYTES)):
        return size
    return max((start + BLOCK_BYTES for start, _ in used_blocks(path)), default=0)


def _resize(path: Path, size: int) -> None:
    """The file keeps its time, which tells the seal that its contents are as they were."""
    before = path.stat()
    os.truncate(path, size)
    # Only its owner may set it.
    with suppress(PermissionError):
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
