"""A folder with one subfolder of images for each word."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from index_config.errors import InputError
from index_config.layout import Layout
from index_config.schema import file_origin
from ingest.archives import is_system_file
from ingest.options import Options
from ingest.pipeline import Source
from ingest.record import Record, Unusable
from ingest.run import Run


class Folder(Source):
    """`path/<word>/<images>`. Images may lie deeper, and are ranked by name: 9 before 10."""

    def __init__(self, path: str | os.PathLike[str], options: Options | None = None) -> None:
        self._path, self.options = Path(path), options or Options()

    def __str__(self) -> str:
        return str(self._path)

    def records(self, run: Run) -> Iterator[Record]:
        try:
            entries = _visible(self._path)
        except OSError as error:
            raise InputError(f"Cannot read the folder {self._path}: {error.strerror}.") from None
        for entry in entries:
            if not entry.is_dir():
                yield Record("", file_origin(entry), Unusable("not in a word's folder"))
            elif not Layout(entry).write_lock.exists() and not Layout(entry).manifest.exists():
                yield from _images(entry.name, entry)


def _images(word: str, folder: Path) -> Iterator[Record]:
    try:
        entries = _visible(folder)
    except OSError:
        yield Record(word, file_origin(folder), Unusable("unreadable folder"))
        return
    if not entries:
        yield Record(word, file_origin(folder), Unusable("empty folder"))
    for entry in entries:
        # A linked folder could lead in a circle.
        if entry.is_dir() and not entry.is_symlink():
            yield from _images(word, entry)
        else:
            yield Record(word, file_origin(entry), entry)


def _visible(folder: Path) -> list[Path]:
    entries = (entry for entry in folder.iterdir() if not is_system_file(entry.name))
    return sorted(entries, key=_natural_order)


def _natural_order(path: Path) -> tuple[str, str]:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path.name), path.name
