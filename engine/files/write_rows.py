"""Rows of plain values, written in the format that a file's name asks for."""

import csv
import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import get_args, get_type_hints

from engine.files.rows import guard_formula
from index_config.errors import InputError
from index_config.layout import File
from index_config.outputs import check_ending, writing

ROWS_PER_GROUP = 50_000


class Format(StrEnum):
    TSV = "tsv"
    CSV = "csv"
    PARQUET = "parquet"
    JSONL = "jsonl"
    MUSE = "muse"
    HTML = "html"
    ANKI = "anki"
    LIFT = "lift"
    CLDF = "cldf"


TABLE_FORMATS = (Format.TSV, Format.CSV, Format.PARQUET, Format.JSONL)
ILLUSTRATED_FORMATS = (Format.HTML, Format.ANKI, Format.LIFT, Format.CLDF)
_ENDINGS = {
    Format.MUSE: (".txt", ".muse"),
    Format.HTML: (".html", ".htm"),
    Format.ANKI: (".apkg", ".anki"),
    Format.CLDF: (".zip",),
    Format.JSONL: (".jsonl", ".ndjson"),
}


def ending_of(form: Format) -> str:
    return _endings(form)[0]


def _endings(form: Format) -> tuple[str, ...]:
    return _ENDINGS.get(form, (f".{form}",))


def format_of(path: File, allowed: Sequence[Format] = tuple(Format)) -> Format:
    for form in allowed:
        if Path(path).suffix.lower() in _endings(form):
            return form
    endings = ", ".join(map(ending_of, allowed))
    endings = endings.replace(".txt", ".txt (MUSE)").replace(".zip", ".zip (CLDF)")
    raise InputError(f"Cannot tell what to write to {path}: end its name with one of {endings}.")


def check_format(path: File, form: Format) -> None:
    # Spreadsheets save tab-separated text as .txt too.
    check_ending(path, *_endings(form), *[".txt"] * (form == Format.TSV))


def columns_of(record: type) -> dict[str, type]:
    """A dataclass's fields and their types. Any column may hold None."""
    return {name: (*get_args(kind), kind)[0] for name, kind in get_type_hints(record).items()}


def write_rows(
    path: File,
    form: Format,
    columns: Mapping[str, type],
    rows: Iterable[Sequence[object]],
    inputs: Collection[File] = (),
) -> None:
    """MUSE takes just the first two columns, which must hold no white space."""
    if form in ILLUSTRATED_FORMATS:
        raise InputError(f"The {form} format needs pictures: write it with `Index.publish`.")
    check_format(path, form)
    with writing(path, inputs) as scratch:
        if form == Format.PARQUET:
            _write_parquet(scratch, columns, rows)
            return
        # Excel reads a CSV file as UTF-8 only if it starts with a byte order mark.
        encoding = "utf-8-sig" if form == Format.CSV else "utf-8"
        with scratch.open("w", encoding=encoding, newline="") as file:
            if form == Format.MUSE:
                file.writelines(f"{row[0]} {row[1]}\n" for row in rows)
            elif form == Format.JSONL:
                records = (dict(zip(columns, row, strict=True)) for row in rows)
                file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
            else:
                writer = csv.writer(
                    file, delimiter="," if form == Format.CSV else "\t", lineterminator="\n"
                )
                writer.writerow(columns)
                writer.writerows(map(_cell, row) for row in rows)


def write_records(
    path: File, kind: type, records: Iterable[object], inputs: Collection[File] = ()
) -> None:
    """Dataclasses of one `kind`, as the table that the file's name asks for."""
    rows = (tuple(vars(each).values()) for each in records)
    write_rows(path, format_of(path, TABLE_FORMATS), columns_of(kind), rows, inputs)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return round(value, 6)
    return guard_formula(value) if isinstance(value, str) else value


def _write_parquet(
    path: Path, columns: Mapping[str, type], rows: Iterable[Sequence[object]]
) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {str: pa.string(), float: pa.float64(), int: pa.int64(), bool: pa.bool_()}
    schema = pa.schema({name: types[kind] for name, kind in columns.items()})
    remaining = iter(rows)
    with pq.ParquetWriter(path, schema) as file:
        while group := list(islice(remaining, ROWS_PER_GROUP)):
            file.write_table(pa.table(list(map(list, zip(*group, strict=True))), schema=schema))
