"""A table of words and image files."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from engine.files.rows import DEFAULT_ENCODING
from engine.files.table import TableRow, read_table
from index_config.schema import WORD, file_origin
from ingest.pipeline import Source
from ingest.record import Record, Unusable

IMAGE, PAGE_TEXT = "image", "page_text"


class Table(Source):
    """Columns `word` and `image`, a path relative to the table, and optionally `page_text`."""

    def __init__(self, path: str | os.PathLike[str], encoding: str = DEFAULT_ENCODING) -> None:
        self._path, self._encoding = Path(path), encoding

    def __str__(self) -> str:
        return str(self._path)

    def records(self) -> Iterator[Record]:
        return map(self._record, read_table(self._path, [WORD, IMAGE], [PAGE_TEXT], self._encoding))

    def _record(self, row: TableRow) -> Record:
        word, image = row.cells[WORD], row.cells[IMAGE]
        if row.overflowing or not image:
            cause = "more cells than the header" if row.overflowing else "no image named"
            return Record(word, f"{self._path}, line {row.line}", Unusable(cause))
        if re.match(r"https?://", image, re.IGNORECASE):
            return Record(word, image, Unusable("URLs are not fetched"))
        file = self._path.parent / image
        if "\\" in image and not os.path.lexists(file):
            file = self._path.parent / image.replace("\\", "/")
        return Record(word, file_origin(file), file, page_text=row.cells[PAGE_TEXT])
