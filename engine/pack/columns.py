"""A folder of flat arrays that are appended to once, then memory-mapped."""

import json
import mmap
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from index_config.layout import sync, write_atomically

Columns = dict[str, NDArray[Any]]
_SHAPES, _CHECKSUMS = "columns.json", "checksums.json"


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
        return _map_all(self.folder, self._shapes)

    def seal(self) -> None:
        for name in self._shapes:
            sync(self.folder / name)
        write_atomically(self.folder / _CHECKSUMS, json.dumps(self._checksums).encode())
        write_atomically(self.folder / _SHAPES, json.dumps(self._shapes).encode())


def read_columns(folder: Path) -> Columns:
    """Raises `FileNotFoundError` or `ValueError` if a file is missing or cut short."""
    return _map_all(folder, json.loads((folder / _SHAPES).read_bytes()))


def is_intact(folder: Path) -> bool:
    """Whether each column that has a checksum still matches it."""
    try:
        listed: dict[str, int] = json.loads((folder / _CHECKSUMS).read_bytes())
    except FileNotFoundError:
        return True
    except ValueError:
        return False
    return listed == {name: zlib.crc32(rows.data) for name, rows in read_columns(folder).items()}


def _map_all(folder: Path, shapes: dict[str, tuple[str, list[int]]]) -> Columns:
    def mapped(name: str, dtype: str, shape: list[int]) -> NDArray[Any]:
        if not shape[0]:
            return np.empty(shape, dtype)
        with (folder / name).open("rb") as file:
            contents = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return np.frombuffer(contents, dtype).reshape(shape)

    return {name: mapped(name, *described) for name, described in shapes.items()}
