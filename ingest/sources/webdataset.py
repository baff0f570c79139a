"""WebDataset tars, as img2dataset writes them: `<key>.jpg`, `<key>.json` and `<key>.txt`."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from engine.api.arguments import with_checked_options
from engine.files.table import column_name
from engine.files.typed import text_of
from index_config.layout import File
from index_config.schema import WORD
from ingest.archives import (
    ArchiveError,
    Member,
    archive_errors,
    is_picture_name,
    members,
    origin_of,
    require_places,
)
from ingest.identity import Identity
from ingest.mmid.pages import json_object
from ingest.options import Options
from ingest.pipeline import Source
from ingest.record import Record, Unusable
from ingest.run import Run
from ingest.tables.rows import by_column_name, credit_of, details_of

MOST_TEXT_BYTES, MOST_KEY_DIGITS = 1 << 20, 18


@dataclass
class _Sample:
    origin: str = ""
    image: Path | bytes | Unusable | None = None
    fields: dict[str, object] = field(default_factory=dict)


@with_checked_options
class WebDataset(Source):
    """Tars, their URLs, or folders of them. A picture's word is the field `word` of its JSON, or
    else its caption, unless `word_column` names another field. Its key gives its rank."""

    def __init__(
        self, *places: File, word_column: str | None = None, options: Options | None = None
    ) -> None:
        self._places, self.options = [os.fspath(place) for place in places], options or Options()
        self._names = [column_name(word_column)] if word_column else [WORD, "caption"]
        self.identity = Identity.of(f"webdataset {word_column or ''}".strip(), *places)

    def __str__(self) -> str:
        return ", ".join(self._places)

    def survey(self, run: Run, model: str) -> None:
        """A stream cannot be counted ahead."""
        require_places(self._places)

    def records(self, run: Run) -> Iterator[Record]:
        for place in self._places:
            try:
                with archive_errors():
                    for (_, key), files in groupby(members(place, run), _key):
                        if record := self._record(key, _read(files)):
                            yield record
            except ArchiveError as error:
                yield Record("", origin_of(place), Unusable(str(error), incomplete=True))

    def _record(self, key: str, sample: _Sample) -> Record | None:
        if sample.image is None:
            return None
        fields = sample.fields
        if (name := next(filter(fields.__contains__, self._names), None)) is None:
            fault = Unusable(f"no {' or '.join(self._names)} beside the image", obscures=True)
            return Record("", sample.origin, fault)
        # Samples are written as their downloads end, but numbered in the order of the list.
        rank = int(key) + 1 if key.isdecimal() and len(key) <= MOST_KEY_DIGITS else None
        details = details_of({"page_url": fields.get("url")} | fields)
        page = details["page_text"] or None
        return Record(
            text_of(fields[name]), sample.origin, sample.image, rank, page, credit_of(details)
        )


def _key(member: Member) -> tuple[object, str]:
    return member.path.parent, member.path.name.partition(".")[0]


def _read(files: Iterable[Member]) -> _Sample:
    sample = _Sample()
    for file in files:
        if is_picture_name(file.path.name) and sample.image is None:
            sample.origin, sample.image = file.origin, file.image()
        elif file.path.suffix == ".json":
            sample.fields |= by_column_name(json_object(file.read(MOST_TEXT_BYTES) or b""))
        elif file.path.suffix == ".txt":
            sample.fields.setdefault("caption", file.read(MOST_TEXT_BYTES))
    return sample
