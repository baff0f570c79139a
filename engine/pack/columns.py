"""A folder of flat arrays that are appended to once, then memory-mapped."""

import json
import math
import mmap
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ints, ranges
from index_config.errors import DamageError
from index_config.layout import sync, write_atomically

Columns = dict[str, NDArray[Any]]
BLOCK_BYTES = 1 << 14
_SHAPES, _CHECKSUMS, _BLOCKS = "columns.json", "checksums.json", "block_checksums"


class ColumnWriter:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self.folder = folder
        self._shapes: dict[str, tuple[str, list[int]]] = {}
        self._checksums: dict[str, int] = {}

    def append(self, **columns: NDArray[Any]) -> None:
        for name, rows in columns.items():
            _, shape = self._shapes.setdefault(name, (rows.dtype.str, [0, *rows.shape[1:]]))
            shape[0] += len(rows)
            data = np.ascontiguousarray(rows).data
            self._checksums[name] = zlib.crc32(data, self._checksums.get(name, 0))
            with (self.folder / name).open("ab") as file:
                file.write(data)

    def append_texts(self, name: str, values: Iterable[str]) -> None:
        """Text is two columns: UTF-8 bytes, and where each value ends."""
        encoded = [value.encode() for value in values]
        before = self._shapes[name][1][0] if name in self._shapes else 0
        ends = before + np.cumsum([len(value) for value in encoded], dtype=np.int64)
        self.append(**{name: np.frombuffer(b"".join(encoded), np.uint8)})
        self.append(**{f"{name}_ends": ends})

    def written(self) -> Columns:
        return {name: _mapped(self.folder / name, *each) for name, each in self._shapes.items()}

    def seal(self) -> None:
        for name in self._shapes:
            sync(self.folder / name)
        write_atomically(self.folder / _CHECKSUMS, json.dumps(self._checksums).encode())
        write_atomically(self.folder / _SHAPES, json.dumps(self._shapes).encode())
        StoredColumns(self.folder).add_block_checksums()


class StoredColumns(Mapping[str, NDArray[Any]]):
    """Each block is proven by its checksum when it is first asked for.

    Without those of the blocks, as in format 1, the checksum of a whole column serves.
    """

    def __init__(self, folder: Path) -> None:
        self._folder, shapes = folder, json.loads((folder / _SHAPES).read_bytes())
        self.unproven: Columns = {name: _mapped(folder / name, *shapes[name]) for name in shapes}
        counts = [-(-rows.nbytes // BLOCK_BYTES) for rows in self.unproven.values()]
        self._proven = dict(zip(shapes, (np.zeros(count, bool) for count in counts), strict=True))
        self._whole: set[str] = set()
        self._checksums: dict[str, int] = {}
        self._blocks: Columns = {}
        with suppress(FileNotFoundError, ValueError):
            self._checksums = json.loads((folder / _CHECKSUMS).read_bytes())
        with suppress(FileNotFoundError, ValueError):
            blocks = np.frombuffer((folder / _BLOCKS).read_bytes(), "<u4")
            if len(blocks) == sum(counts) + 1 and zlib.crc32(blocks[:-1].data) == blocks[-1]:
                self._blocks = dict(zip(shapes, np.split(blocks, np.cumsum(counts)), strict=False))

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._whole:
            self._prove(name, np.arange(len(self._proven[name])))
            self._whole.add(name)
        return self.unproven[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.unproven)

    def __len__(self) -> int:
        return len(self.unproven)

    def holding(self, name: str, starts: Ints, stops: Ints, afresh: bool = False) -> NDArray[Any]:
        """The whole column, of which only the rows from each start up to its stop are proven."""
        rows = self.unproven[name]
        if len(rows) and (afresh or name not in self._whole):
            width = rows.strides[0]
            blocks = ranges(starts * width // BLOCK_BYTES, -(-stops * width // BLOCK_BYTES))
            if afresh and self._blocks:
                self._proven[name][blocks] = False
            self._prove(name, np.unique(blocks))
        return rows

    def is_complete(self) -> bool:
        """Whether each file has its full length, and there are checksums to prove it by."""
        return bool(self._checksums or self._blocks) and not any(
            rows.flags.writeable and rows.size for rows in self.unproven.values()
        )

    def is_intact(self) -> bool:
        return self._checksums == {
            name: zlib.crc32(rows.data) for name, rows in self.unproven.items()
        }

    def add_block_checksums(self) -> None:
        """Give them to columns that lack them, if those are intact."""
        if not self._blocks and self.is_intact():
            each = [self._sums(name, np.arange(len(self._proven[name]))) for name in self]
            data = np.concatenate(each).astype("<u4").tobytes()
            write_atomically(self._folder / _BLOCKS, data + zlib.crc32(data).to_bytes(4, "little"))

    def _prove(self, name: str, blocks: Ints) -> None:
        proven = self._proven[name]
        if not len(blocks := blocks[~proven[blocks]]):
            return
        if self._blocks:
            proven[blocks] = self._sums(name, blocks) == self._blocks[name][blocks]
        else:
            proven[:] = name in self._checksums and self._matches(name)
        if not proven[blocks].all():
            self._whole.discard(name)
            raise DamageError(f"The pack's file {self._folder / name} is damaged")

    def _matches(self, name: str) -> bool:
        if not (matches := zlib.crc32(self.unproven[name].data) == self._checksums[name]):
            # So that a damaged column is read through only once.
            del self._checksums[name]
        return matches

    def _sums(self, name: str, blocks: Ints) -> Ints:
        data = self.unproven[name].reshape(-1).view(np.uint8).data
        starts = (blocks * BLOCK_BYTES).tolist()
        return np.array([zlib.crc32(data[at : at + BLOCK_BYTES]) for at in starts], np.int64)


def _mapped(path: Path, dtype: str, shape: list[int]) -> NDArray[Any]:
    """A file that is missing or cut short is made up with zeros, in an array that is writeable."""
    size, left = math.prod(shape) * np.dtype(dtype).itemsize, b""
    with suppress(FileNotFoundError), path.open("rb") as file:
        if 0 < size <= os.fstat(file.fileno()).st_size:
            contents = mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ)
            return np.frombuffer(contents, dtype).reshape(shape)
        left = file.read(size)
    padded = np.zeros(size, np.uint8)
    padded[: len(left)] = np.frombuffer(left, np.uint8)
    return padded.view(dtype).reshape(shape)
