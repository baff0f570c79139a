"""The rows of a table of words and images, whether text, a workbook, JSON Lines or Parquet."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, product
from pathlib import Path
from typing import Any

from engine.files.table import column_name, find_columns, read_table
from engine.files.typed import JSON_LINES, LINES_SAMPLED, PARQUET, json_objects, text_of
from index_config.errors import InputError
from index_config.place import is_url
from index_config.schema import WORD
from index_config.words import storable
from ingest.archives import origin_of
from ingest.record import Credit, Url

IMAGE = "image"
# The first that a table has is used. Hugging Face and img2dataset write the later ones.
WORD_COLUMNS = (WORD, "label", "caption", "text")
IMAGE_COLUMNS = (IMAGE, "file_name", "image_file_name", "img", "jpg", "png", "webp", "url")
DETAILS = ("page_url", "page_text", "licence", "author")
ALIASES = {"license": "licence"}
ROWS_PER_READ = 64


@dataclass(frozen=True)
class Row:
    """`place` is its line or row. `image` is a path, a URL or the file itself."""

    place: str
    word: str
    image: str | bytes
    details: Mapping[str, str]
    fault: str | None = None


@dataclass(frozen=True)
class Columns:
    """The headings that may stand over the words and the images."""

    words: Sequence[str]
    images: Sequence[str]

    @classmethod
    def named(cls, word: str | None, image: str | None) -> "Columns":
        return cls(
            [column_name(word)] if word else WORD_COLUMNS,
            [column_name(image)] if image else IMAGE_COLUMNS,
        )

    def among(self, headings: Sequence[str], path: Path) -> dict[str, str]:
        """The heading for the word, the image and each detail that there is."""
        names = [ALIASES.get(name, name) for name in map(column_name, headings)]
        word, image = (next(filter(names.__contains__, each), "") for each in vars(self).values())
        if not (word and image):
            option, usual = ("image_column", self.images) if word else ("word_column", self.words)
            raise InputError(
                f'{path} has no column "{usual[0]}": name the one to use with `{option}`. '
                f"It has {', '.join(headings) or 'none':.300}."
            )
        found = find_columns(names, [word, image, *DETAILS], path)
        roles = {WORD: word, IMAGE: image} | {name: name for name in DETAILS if name in found}
        return {role: headings[found[name]] for role, name in roles.items()}

    def check_word(self, heading: str, word: str, path: Path) -> None:
        if len(self.words) > 1 and column_name(heading) != WORD and word.isdecimal():
            raise InputError(
                f'The column "{heading}" of {path} holds numbers, and the file does not say what '
                "they stand for. Name the column of words with `word_column`."
            )


def read_rows(path: Path, columns: Columns, encoding: str) -> Iterator[Row]:
    if path.suffix.lower() in PARQUET:
        return _parquet_rows(path, columns)
    if path.suffix.lower() in JSON_LINES:
        return _json_rows(path, columns, encoding)
    return _text_rows(path, columns, encoding)


def details_of(cells: Mapping[str, object]) -> dict[str, str]:
    return {name: storable(text_of(cells.get(name))) for name in DETAILS}


def credit_of(details: Mapping[str, str]) -> Credit:
    page = details["page_url"]
    return Credit(origin_of(page) if is_url(page) else page, details["licence"], details["author"])


def page_of(details: Mapping[str, str]) -> str | Url | None:
    address = details["page_url"]
    return details["page_text"] or (Url(address, trusted=True) if address else None)


def _typed_row(place: str, cells: Mapping[str, Any]) -> Row:
    image = cells[IMAGE]
    if isinstance(image, dict):
        image = image.get("bytes") or image.get("path")
    several = isinstance(cells[WORD], list | dict) or isinstance(image, list | dict)
    return Row(
        place,
        text_of(cells[WORD]),
        image if isinstance(image, bytes) else text_of(image),
        details_of(cells),
        "several values in one cell" if several else None,
    )


def _text_rows(path: Path, columns: Columns, encoding: str) -> Iterator[Row]:
    errors = []
    for word, image in product(columns.words, columns.images):
        rows = read_table(path, [word, image], DETAILS, encoding, ALIASES)
        try:
            first = list(islice(rows, 1))
        except InputError as error:
            errors.append(error)
            if "no header row" in str(error):
                continue
            raise
        for row in first:
            columns.check_word(word, row.cells[word], path)
        for row in chain(first, rows):
            fault = "more cells than the header" if row.overflowing else None
            yield Row(f"line {row.line}", row.cells[word], row.cells[image], row.cells, fault)
        return
    raise InputError(f"{errors[0]} `word_column` and `image_column` name other headings.")


def _json_rows(path: Path, columns: Columns, encoding: str) -> Iterator[Row]:
    objects = json_objects(path, encoding)
    sample = list(islice(objects, LINES_SAMPLED))
    if not sample:
        return
    chosen = columns.among(list({key: None for _, each in sample for key in each}), path)
    word, image = chosen[WORD], chosen[IMAGE]
    columns.check_word(word, text_of(sample[0][1].get(word)), path)
    for line, each in chain(sample, objects):
        cells = by_column_name(each) | {WORD: each.get(word), IMAGE: each.get(image)}
        yield _typed_row(f"line {line}", cells)


def by_column_name(fields: Mapping[str, object]) -> dict[str, object]:
    return {ALIASES.get(name := column_name(key), name): value for key, value in fields.items()}


def _parquet_rows(path: Path, columns: Columns) -> Iterator[Row]:
    from engine.files.parquet import class_names, open_parquet

    with open_parquet(path) as file:
        chosen = columns.among(file.schema_arrow.names, path)
        names = class_names(file, chosen[WORD])
        batches = file.iter_batches(ROWS_PER_READ, columns=sorted(set(chosen.values())))
        for number, each in enumerate(chain.from_iterable(b.to_pylist() for b in batches), start=1):
            cells = {role: each[heading] for role, heading in chosen.items()}
            if names is not None:
                # An unlabelled row has the class -1.
                cells[WORD] = names.get(cells[WORD])
            elif number == 1:
                columns.check_word(chosen[WORD], text_of(cells[WORD]), path)
            yield _typed_row(f"row {number}", cells)
