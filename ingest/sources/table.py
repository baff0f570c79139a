"""A table of words and images, as files, URLs or the images themselves."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from engine.api.arguments import with_checked_options
from engine.files.rows import DEFAULT_ENCODING
from engine.files.typed import is_typed
from engine.write.writer import Writer
from index_config.errors import InputError
from index_config.languages import language_code
from index_config.layout import File
from index_config.schema import content_hash, file_origin
from ingest.archives import ARCHIVE_ENDINGS
from ingest.identity import Identity
from ingest.options import Options
from ingest.pipeline import Source
from ingest.record import Record, Unusable, content_origin
from ingest.run import Run
from ingest.sheets.headings import Headings, Role, named_roles
from ingest.sheets.reading import Sheet
from ingest.sheets.source import SheetSource
from ingest.summary import IngestSummary
from ingest.tables.files import tables_in
from ingest.tables.photos import Photos
from ingest.tables.rows import Columns, Row, credit_of, page_of, read_rows


@with_checked_options
class Table(Source):
    """Columns `word` and `image`, a URL or a path relative to the table; and optionally
    `page_url`, `page_text`, `licence` and `author`.

    `path` is delimited text, a workbook, JSON Lines or Parquet, which may hold the images
    themselves; or the folder of a Hugging Face data set. Without a `word` column, `label`,
    `caption` or `text` is used, unless `word_column` names another.

    Text or a workbook may be a dictionary's sheet, headed Headword, Sense, Gloss, Part of speech
    and Photo, or the like. Its glosses are accepted translations into `target`, unless their
    heading names a language. `columns` gives the headings of the roles word, sense, gloss, pos,
    photo and ignore, as in `{"word": "Facal", "gloss:fr": "Fraingis"}`. `photos` is the folder of
    the photographs.
    """

    def __init__(
        self,
        path: File,
        encoding: str = DEFAULT_ENCODING,
        options: Options | None = None,
        *,
        word_column: str | None = None,
        image_column: str | None = None,
        columns: Mapping[str, str | Sequence[str]] | None = None,
        photos: File | None = None,
        target: str = "en",
    ) -> None:
        self._path, self._encoding, self.options = Path(path), encoding, options or Options()
        self._photos, self._target = Path(photos) if photos else None, target
        self._roles = named_roles(columns or {}, word_column, image_column)
        word, image = (self._roles.get((role, ""), [None])[0] for role in (Role.WORD, Role.PHOTO))
        self._columns = Columns.named(word, image)
        # Another column of one file is another source.
        kind = " ".join(["table", *filter(None, (word, image))])
        self.identity = Identity.of(kind, self._path, beside=not self._path.is_dir())

    def __str__(self) -> str:
        return str(self._path)

    def feed(self, writer: Writer, language: str, model: str | None) -> IngestSummary:
        if self._path.is_dir() or is_typed(self._path) or self._path.name.endswith(ARCHIVE_ENDINGS):
            if any(role not in (Role.WORD, Role.PHOTO) for role, _ in self._roles):
                raise InputError(
                    f"Senses and glosses are read from text or a workbook: not {self}."
                )
            return super().feed(writer, language, model)
        target = language_code(self._target, writer.backend.language_codes())
        sheet = Sheet(self._path, self._encoding, Headings(language, target, self._roles))
        if sheet.is_plain:
            summary = super().feed(writer, language, model)
        else:
            photos = Photos(self._path, self._photos)
            source = SheetSource(sheet, photos, self.options, self.identity)
            summary = source.feed(writer, language, model)
        return replace(summary, unused_columns=tuple(sheet.unused))

    def survey(self, run: Run, model: str) -> int | None:
        return sum(row.word in run.shard for table in self._tables() for row in self._rows(table))

    def records(self, run: Run) -> Iterator[Record]:
        for table in self._tables():
            photos = Photos(table, self._photos)
            for row in self._rows(table):
                yield from _records(table, row, photos)

    def _tables(self) -> list[Path]:
        if self._path.name.endswith(ARCHIVE_ENDINGS):
            raise InputError(f"{self} is a tar file. If img2dataset wrote it, it is a webdataset.")
        return tables_in(self._path) if self._path.is_dir() else [self._path]

    def _rows(self, table: Path) -> Iterator[Row]:
        return read_rows(table, self._columns, self._encoding)


def _records(table: Path, row: Row, photos: Photos) -> Iterator[Record]:
    word, image = row.word, row.image
    if row.fault or not image:
        fault = Unusable(row.fault or "no image named", obscures=bool(row.fault))
        yield Record(word, f"{file_origin(table)}, {row.place}", fault)
    elif isinstance(image, bytes):
        origin = content_origin(file_origin(table), content_hash(image))
        yield Record(word, origin, image, page=page_of(row.details), credit=credit_of(row.details))
    else:
        yield from photos.records(word, image, row.details)
