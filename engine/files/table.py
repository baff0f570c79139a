"""Tables with named columns, as people save them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from engine.files.rows import DEFAULT_ENCODING, read_lines, split_rows
from index_config.errors import InputError

SEPARATORS = "\t,;|"
LINES_ABOVE_HEADER = 50


@dataclass(frozen=True)
class TableRow:
    """`cells` has every column asked for. An `overflowing` row has more cells than the header."""

    line: int
    cells: dict[str, str]
    overflowing: bool


def column_name(heading: str) -> str:
    return re.sub(r"[\s_-]+", "_", heading.strip().casefold())


def find_columns(headings: Sequence[str], names: Sequence[str], path: Path) -> dict[str, int]:
    """Where each of the named columns is, for those that are there."""
    found = [column_name(heading) for heading in headings]
    if repeated := [name for name in names if found.count(name) > 1]:
        raise InputError(f'{path} has more than one column named "{repeated[0]}".')
    return {name: found.index(name) for name in names if name in found}


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    encoding: str = DEFAULT_ENCODING,
) -> Iterator[TableRow]:
    """The rows below the first line that names the required columns, whatever separates them."""
    lines = read_lines(path, encoding)
    top = list(islice(lines, LINES_ABOVE_HEADER))
    number, separator, header = _find_header(top, required, path)
    columns = find_columns(header, [*required, *optional], path)
    for line, cells in split_rows(chain(top[number:], lines), separator, path, number + 1):
        # Files joined end to end repeat their header.
        if cells != header:
            named = {name: cells[at] for name, at in columns.items() if at < len(cells)}
            blank = dict.fromkeys([*required, *optional], "")
            yield TableRow(line, blank | named, len(cells) > len(header))


def _find_header(top: list[str], required: Sequence[str], path: Path) -> tuple[int, str, list[str]]:
    for number, line in enumerate(top, start=1):
        for separator in SEPARATORS:
            with suppress(InputError):
                for _, cells in split_rows([line], separator, path):
                    if set(required) <= set(map(column_name, cells)):
                        return number, separator, cells
    raise InputError(
        f"{path} has no header row with the columns {' and '.join(required)}, separated by tabs, "
        "commas or semicolons."
    )
