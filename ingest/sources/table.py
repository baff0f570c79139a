"""A table of words and images, as files or URLs."""

import os
from collections.abc import Iterator
from pathlib import Path

from engine.files.rows import DEFAULT_ENCODING
from engine.files.table import TableRow, read_table
from index_config.place import is_url
from index_config.schema import WORD, file_origin
from ingest.archives import origin_of
from ingest.options import Options
from ingest.pipeline import Source
from ingest.record import Credit, Record, Unusable, Url
from ingest.run import Run

_OPTIONAL = ("page_url", "page_text", "licence", "author")
_ALIASES = {"license": "licence"}


class Table(Source):
    """Columns `word` and `image`, a URL or a path relative to the table; and optionally
    `page_url`, `page_text`, `licence` and `author`."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        encoding: str = DEFAULT_ENCODING,
        options: Options | None = None,
    ) -> None:
        self._path, self._encoding, self.options = Path(path), encoding, options or Options()

    def __str__(self) -> str:
        return str(self._path)

    def records(self, run: Run) -> Iterator[Record]:
        rows = read_table(self._path, [WORD, "image"], _OPTIONAL, self._encoding, _ALIASES)
        return map(self._record, rows)

    def _record(self, row: TableRow) -> Record:
        cells = row.cells
        word, image, page_url = cells[WORD], cells["image"], cells["page_url"]
        if row.overflowing or not image:
            cause = "more cells than the header" if row.overflowing else "no image named"
            return Record(word, f"{file_origin(self._path)}, line {row.line}", Unusable(cause))
        page = cells["page_text"] or (Url(page_url, trusted=True) if page_url else None)
        credit = Credit(
            origin_of(page_url) if is_url(page_url) else page_url, cells["licence"], cells["author"]
        )
        if is_url(image):
            return Record(
                word, origin_of(image), Url(image, trusted=True), page=page, credit=credit
            )
        file = self._path.parent / image
        if "\\" in image and not os.path.lexists(file):
            file = self._path.parent / image.replace("\\", "/")
        return Record(word, file_origin(file), file, page=page, credit=credit)
