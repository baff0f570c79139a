"""Checksums of a collection's files as the last writer left them.

Edge checks nothing that it reads: given a damaged file it may answer wrongly, panic or abort.
"""

import json
import re
import time
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from engine.backends.folder.padding import Padding, files_of, used_blocks
from index_config.layout import write_atomically

SECONDS_TO_SETTLE = 0.05
# In a segment that has a graph. A point that changes there is marked deleted, and stored elsewhere.
_WRITTEN_ONCE = re.compile(
    r"(?P<segment>segments/[^/]+)/(vector_index/.*|vector_storage/(matrix\.dat|quantized\.data)"
    r"|payload_storage/page_\d+\.dat|payload_index/.*/(data|point_to_values|values_to_points)\.bin)"
)


@dataclass(frozen=True)
class Seal:
    """`files` has each one's full size, time and checksum. A collection is `pristine` if it was
    sealed after every write, and no point was ever deleted from it."""

    files: dict[str, list[int]]
    pristine: bool

    @classmethod
    def of(cls, collection: Path, pristine: bool, earlier: "Seal | None" = None) -> Self:
        files, padding = {}, Padding.read(collection)
        for name, path in files_of(collection).items():
            stamp, is_fixed = _stamp(padding, name), _is_written_once(collection, name)
            kept = earlier.files.get(name, []) if earlier and is_fixed else []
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
        padding = Padding.read(collection)
        for name, sealed in self.files.items():
            if not _matches(padding, name, sealed, thorough):
                # A reader writes some files again, unchanged, as it opens and closes.
                time.sleep(SECONDS_TO_SETTLE)
                if not _matches(padding, name, sealed, thorough):
                    return name
        return None


def _path(collection: Path) -> Path:
    return collection / "seal.json"


def _is_written_once(collection: Path, name: str) -> bool:
    """A write through a map need not change a file's time, so no other's time can be trusted."""
    found = _WRITTEN_ONCE.fullmatch(name)
    return bool(found and (collection / found["segment"] / "vector_storage/matrix.dat").exists())


def _stamp(padding: Padding, name: str) -> list[int]:
    status = (padding.collection / name).stat()
    return [padding.full_size(name, status.st_size), status.st_mtime_ns]


def _matches(padding: Padding, name: str, sealed: list[int], thorough: bool) -> bool:
    try:
        if (stamp := _stamp(padding, name)) == sealed[:2] and not thorough:
            return True
        return stamp[0] == sealed[0] and _checksum(padding.collection / name) == sealed[2]
    except (FileNotFoundError, NotADirectoryError):
        return False


def _checksum(path: Path) -> int:
    """Zeros are left out, so that a sparse file is quick and a copy without holes agrees."""
    total = 0
    for start, block in used_blocks(path):
        total = zlib.crc32(block, zlib.crc32(start.to_bytes(8, "little"), total))
    return total
