"""Tables with named columns, as people save them."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from engine.files.rows import DEFAULT_ENCODING, Row, is_workbook, read_lines, read_sheet, split_rows
from engine.files.totals import without_totals
from engine.files.typed import is_typed, typed_rows
from index_config.errors import InputError
from index_config.layout import File

SEPARATORS = "\t,;|"
LINES_ABOVE_HEADER = 50


@dataclass(frozen=True)
class TableRow:
    """`cells` has every column asked for. An `overflowing` row has more cells than the header."""

    line: int
    cells: dict[str, str]
    overflowing: bool

    def require_fit(self, path: File) -> None:
        if self.overflowing:
            raise InputError(f"{path}, line {self.line}: there are more cells than the header has.")


def column_name(heading: str) -> str:
    return re.sub(r"[\s_-]+", "_", heading.strip().casefold())


def find_columns(headings: Sequence[str], names: Sequence[str], path: Path) -> dict[str, int]:
    """Where each of the named columns is, for those that are there."""
    found = [column_name(heading) for heading in headings]
    if repeated := [name for name in names if found.count(name) > 1]:
        raise InputError(f'{path} has more than one column for "{repeated[0]}".')
    return {name: found.index(name) for name in names if name in found}


def read_table(
    path: File,
    required: Sequence[str],
    optional: Sequence[str] = (),
    encoding: str = DEFAULT_ENCODING,
    aliases: Mapping[str, str] | None = None,
) -> Iterator[TableRow]:
    """The rows below the first one that names the required columns, or their `aliases`."""
    path = Path(path)

    def names(cells: Iterable[str]) -> list[str]:
        return [(aliases or {}).get(name, name) for name in map(column_name, cells)]

    def is_header(cells: list[str]) -> bool:
        return set(required) <= set(names(cells))

    if not (found := read_headed(path, is_header, encoding)):
        raise InputError(f"{path} has no header row with the columns {' and '.join(required)}.")
    header, rows = found
    columns = find_columns(names(header), [*required, *optional], path)
    blank = dict.fromkeys([*required, *optional], "")
    for line, cells in rows:
        named = {name: cells[at] for name, at in columns.items() if at < len(cells)}
        yield TableRow(line, blank | named, len(cells) > len(header))


def read_headed(
    path: Path, is_header: Callable[[list[str]], bool], encoding: str
) -> tuple[list[str], Iterator[Row]] | None:
    """The first row that is a header, if there is one, and the rows below it."""
    if is_typed(path):
        rows = typed_rows(path, encoding)
    else:
        rows = read_sheet(path) if is_workbook(path) else _from_header(path, encoding, is_header)
    for _, header in islice(rows, LINES_ABOVE_HEADER):
        if is_header(header):
            # Files joined end to end repeat their header.
            return header, (row for row in without_totals(rows) if row[1] != header)
    return None


def _from_header(
    path: Path, encoding: str, is_header: Callable[[list[str]], bool]
) -> Iterator[Row]:
    """The header shows which separator the file uses."""
    lines = read_lines(path, encoding)
    for number, line in enumerate(islice(lines, LINES_ABOVE_HEADER), start=1):
        for separator in SEPARATORS:
            with suppress(InputError):
                if any(is_header(cells) for _, cells in split_rows([line], separator, path)):
                    width = line.count(separator) + 1
                    return split_rows(chain([line], lines), separator, path, number, width)
    return iter(())
