"""A table of words and images, as files, URLs or the images themselves."""

from collections.abc import Iterator
from pathlib import Path

from engine.files.rows import DEFAULT_ENCODING
from index_config.errors import InputError
from index_config.layout import File
from index_config.place import is_url
from index_config.schema import content_hash, file_origin
from ingest.archives import ARCHIVE_ENDINGS, origin_of
from ingest.identity import Identity
from ingest.options import Options
from ingest.pipeline import Source
from ingest.record import Record, Unusable, Url, content_origin
from ingest.run import Run
from ingest.tables.files import Finder, tables_in
from ingest.tables.rows import Columns, Row, credit_of, read_rows


class Table(Source):
    """Columns `word` and `image`, a URL or a path relative to the table; and optionally
    `page_url`, `page_text`, `licence` and `author`.

    `path` is delimited text, a workbook, JSON Lines or Parquet, which may hold the images
    themselves; or the folder of a Hugging Face data set. Without a `word` column, `label`,
    `caption` or `text` is used, unless `word_column` names another.
    """

    def __init__(
        self,
        path: File,
        encoding: str = DEFAULT_ENCODING,
        options: Options | None = None,
        *,
        word_column: str | None = None,
        image_column: str | None = None,
    ) -> None:
        self._path, self._encoding, self.options = Path(path), encoding, options or Options()
        self._columns = Columns.named(word_column, image_column)
        # Another column of one file is another source.
        kind = " ".join(["table", *filter(None, (word_column, image_column))])
        self.identity = Identity.of(kind, self._path, beside=not self._path.is_dir())

    def __str__(self) -> str:
        return str(self._path)

    def survey(self, run: Run, model: str) -> int | None:
        return sum(row.word in run.shard for _, row in self._rows())

    def records(self, run: Run) -> Iterator[Record]:
        finder = Finder()
        return (_record(table, row, finder) for table, row in self._rows())

    def _rows(self) -> Iterator[tuple[Path, Row]]:
        if self._path.name.endswith(ARCHIVE_ENDINGS):
            raise InputError(f"{self} is a tar file. If img2dataset wrote it, it is a webdataset.")
        for table in tables_in(self._path) if self._path.is_dir() else [self._path]:
            yield from ((table, row) for row in read_rows(table, self._columns, self._encoding))


def _record(table: Path, row: Row, finder: Finder) -> Record:
    word, image, page_url = row.word, row.image, row.details["page_url"]
    if row.fault or not image:
        fault = Unusable(row.fault or "no image named", obscures=bool(row.fault))
        return Record(word, f"{file_origin(table)}, {row.place}", fault)
    page = row.details["page_text"] or (Url(page_url, trusted=True) if page_url else None)
    content: Path | bytes | Url
    if isinstance(image, bytes):
        origin, content = content_origin(file_origin(table), content_hash(image)), image
    elif is_url(image):
        origin, content = origin_of(image), Url(image, trusted=True)
    else:
        content = finder.find(table.parent, image)
        origin = file_origin(content)
    return Record(word, origin, content, page=page, credit=credit_of(row.details))
