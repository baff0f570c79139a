"""Tables whose cells have types: Parquet and JSON Lines."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from engine.files.rows import Row, read_lines
from index_config.errors import InputError

PARQUET, JSON_LINES = (".parquet", ".pq"), (".jsonl", ".ndjson", ".json")
# A line need not have every key.
LINES_SAMPLED = 100


def is_typed(path: Path) -> bool:
    return path.suffix.lower() in (*PARQUET, *JSON_LINES)


def typed_rows(path: Path, encoding: str) -> Iterator[Row]:
    """The columns' names and then the rows, as text."""
    is_parquet = path.suffix.lower() in PARQUET
    objects = _parquet_objects(path) if is_parquet else json_objects(path, encoding)
    sample = list(islice(objects, LINES_SAMPLED))
    header = list({key: None for _, each in sample for key in each})
    yield 0, header
    for number, each in chain(sample, objects):
        yield number, [text_of(each.get(key)) for key in header]


def text_of(value: object) -> str:
    """A typed cell as it would be written. One that holds several values says nothing."""
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape").strip()
    # pandas has NaN for an empty cell.
    if value is None or value != value or isinstance(value, list | dict):
        return ""
    return value.strip() if isinstance(value, str) else json.dumps(value, default=str).strip('"')


def json_objects(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(read_lines(path, encoding), start=1):
        if line.strip():
            try:
                found = json.loads(line)
            except (ValueError, RecursionError):
                found = None
            if not isinstance(found, dict):
                raise InputError(f"{path}, line {number}: JSON Lines has one whole object a line.")
            yield number, found


def _parquet_objects(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    from engine.files.parquet import open_parquet

    with open_parquet(path) as file:
        rows = chain.from_iterable(batch.to_pylist() for batch in file.iter_batches())
        yield from enumerate(rows, start=1)
