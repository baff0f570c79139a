"""A CLDF Dictionary, zipped: its metadata, its tables and its pictures."""

import csv
import io
import json
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from engine.export.book import LOOSE_PICTURE_SCALE, Book, printable
from index_config.outputs import writing

METADATA = "Dictionary-metadata.json"
_TERMS = "http://cldf.clld.org/v1.0/terms.rdf#"


@dataclass(frozen=True)
class _Table:
    """`columns` gives each one's CLDF term, if any, and `links` the table that it refers to."""

    file: str
    component: str
    columns: Mapping[str, str]
    rows: Sequence[tuple[str, ...]]
    links: Mapping[str, str] = field(default_factory=dict)


def write(book: Book, path: Path) -> None:
    tables = list(_tables(book))
    metadata = {
        "@context": ["http://www.w3.org/ns/csvw", {"@language": "en"}],
        "dc:conformsTo": f"{_TERMS}Dictionary",
        "dc:title": book.title,
        **({"dc:creator": book.settings.authors} if book.settings.authors else {}),
        # By default a reader drops the rows that start with #.
        "dialect": {"commentPrefix": None},
        "tables": list(map(_described, tables)),
    }
    with writing(path) as scratch, zipfile.ZipFile(scratch, "w") as package:
        described = json.dumps(metadata, ensure_ascii=False, indent=2)
        package.writestr(METADATA, described, zipfile.ZIP_DEFLATED)
        for table in tables:
            rows = (map(printable, row) for row in table.rows)
            csv.writer(text := io.StringIO()).writerows([table.columns, *rows])
            package.writestr(table.file, text.getvalue(), zipfile.ZIP_DEFLATED)
        for name, jpeg in book.picture_files(LOOSE_PICTURE_SCALE):
            package.writestr(f"pictures/{name}", jpeg)


def _tables(book: Book) -> Iterator[_Table]:
    source, ids = book.source, book.ids
    entries = []
    for article in book.articles:
        kinds = dict.fromkeys(filter(None, (each.first.part_of_speech for each in article.senses)))
        entries.append((ids.entry(article.word), source.code, article.word, "; ".join(kinds)))
    yield _Table(
        "entries.csv",
        "EntryTable",
        {
            "ID": "id",
            "Language_ID": "languageReference",
            "Headword": "headword",
            "Part_Of_Speech": "partOfSpeech",
        },
        entries,
        {"Language_ID": "languages.csv"},
    )
    yield _Table(
        "senses.csv",
        "SenseTable",
        {"ID": "id", "Entry_ID": "entryReference", "Description": "description"}
        | dict.fromkeys(("Number", "Label", "Part_Of_Speech", "Unreviewed", "Doubtful"), "")
        | {"Media_ID": "mediaReference"},
        [
            (
                ids.sense(sense.first),
                ids.entry(sense.first.word),
                "; ".join(each.translation for each in sense.entries),
                str(sense.first.sense),
                sense.first.sense_label,
                sense.first.part_of_speech,
                "; ".join(each.translation for each in sense.guesses),
                "; ".join(each.translation for each in sense.guesses if each.doubtful),
                sense.picture.picture.content_hash if sense.picture else "",
            )
            for sense in book.senses
        ],
        {"Entry_ID": "entries.csv", "Media_ID": "media.csv"},
    )
    languages = {each.code: each.name for each in (source, book.target)}
    yield _Table(
        "languages.csv", "LanguageTable", {"ID": "id", "Name": "name"}, [*languages.items()]
    )
    yield _Table(
        "media.csv",
        "MediaTable",
        {"ID": "id", "Media_Type": "mediaType", "Download_URL": "downloadUrl", "Credit": ""},
        [
            (each.picture.content_hash, "image/jpeg", f"pictures/{name}", str(each.credit))
            for name, each in book.pictures.items()
        ],
    )


def _described(table: _Table) -> dict[str, object]:
    return {
        "url": table.file,
        "dc:conformsTo": _TERMS + table.component,
        "tableSchema": {
            "columns": [
                {"name": name, "datatype": {"Download_URL": "anyURI"}.get(name, "string")}
                | ({"propertyUrl": _TERMS + term} if term else {})
                for name, term in table.columns.items()
            ],
            "primaryKey": ["ID"],
            "foreignKeys": [
                {
                    "columnReference": [name],
                    "reference": {"resource": to, "columnReference": ["ID"]},
                }
                for name, to in table.links.items()
            ],
        },
    }
