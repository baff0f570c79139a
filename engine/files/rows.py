"""Delimited text and workbooks, as numbered rows of cells."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path

from engine.files.text import open_text
from index_config.errors import InputError
from index_config.layout import File

DEFAULT_ENCODING = "utf-8"
MAX_LINE_CHARACTERS = 1 << 22
Row = tuple[int, list[str]]

# A mark on its own is a word.
_OPEN = r' *"(?![\t\n])((?:[^"]|"")*+)'
_CELL = re.compile(rf'{_OPEN}" *(?=\t|\n?\Z)|[^\t]*')
_UNCLOSED = re.compile(rf"{_OPEN}\Z")
_FORMULA = re.compile(r"'*[=+@\t\r-]")
csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))


def read_lines(path: File, encoding: str = DEFAULT_ENCODING) -> Iterator[str]:
    with open_text(Path(path), encoding) as file:
        while line := file.readline(MAX_LINE_CHARACTERS):
            if len(line) == MAX_LINE_CHARACTERS:
                raise InputError(f"{path} has a line of {len(line):,} characters or more.")
            if "\0" in line:
                raise UnicodeError
            yield line.lstrip("\ufeff")


def read_rows(path: Path, encoding: str, spaces: bool) -> tuple[str | None, list[Row]]:
    """The separator and rows of a file that need not have a header. `spaces` may separate too."""
    if is_workbook(path):
        separator, rows = None, list(read_sheet(path))
    else:
        lines = list(read_lines(path, encoding))
        separator = _separator(lines) or (" " if spaces else "\t")
        rows = list(split_rows(lines, separator, path))
    # A spreadsheet need not start in its first column.
    margin = min((_blanks(cells) for _, cells in rows if _filled(cells) > 1), default=0)
    rows = [(line, cells[min(margin, _blanks(cells)) :]) for line, cells in rows]
    return separator, rows


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in {".xlsx", ".xlsm", ".xls", ".ods"}


def read_sheet(path: Path) -> Iterator[Row]:
    """The first sheet's rows, as `split_rows` would give them."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as workbook:
            values = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
    except (CalamineError, OSError) as error:
        raise InputError(f"Cannot read {path} as a workbook: {error}.") from None
    for number, row in enumerate(values, start=1):
        if cells := trim(map(_as_typed, row)):
            yield number, cells


def guard_formula(text: str) -> str:
    """Text that a spreadsheet will not run. `unguard_formula` gives it back."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def split_rows(
    lines: Iterable[str], separator: str, path: Path, first: int = 1, width: int = 0
) -> Iterator[Row]:
    """Rows that hold anything, with trimmed cells and no empty ones at the end. `width` is the
    number of columns, if a header gives it."""
    if separator == "\t":
        rows = _tab_rows(lines, width)
    elif separator == " ":
        rows = enumerate(line.split(" ") for line in lines)
    else:
        rows = _quoted_rows(lines, separator, path, first)
    for number, cells in rows:
        if trimmed := trim(cells):
            yield first + number, trimmed


def trim(cells: Iterable[str]) -> list[str]:
    trimmed = [cell.strip() for cell in cells]
    while trimmed and not trimmed[-1]:
        trimmed.pop()
    return trimmed


def _separator(lines: list[str]) -> str | None:
    filled = [line for line in lines if line.strip()]
    counts = {separator: sum(separator in line for line in filled) for separator in "\t;,|"}
    # In order of how seldom a word would hold one.
    common = (separator for separator, count in counts.items() if 2 * count >= len(filled))
    return next(common, "\t" if counts["\t"] else None)


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _blanks(cells: list[str]) -> int:
    return next(at for at, cell in enumerate(cells) if cell)


def _as_typed(value: object) -> str:
    """A spreadsheet turns the words "true" and "7" into values of their own."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _quoted_rows(lines: Iterable[str], separator: str, path: Path, first: int) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    start = 0
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{path}, line {first + start}: a quote mark is out of place ({error}). "
            'Put the cell in quotes and double the marks inside it, as in "5"" disk".'
        ) from None


def _tab_rows(lines: Iterable[str], width: int) -> Iterator[Row]:
    """Most tab-separated files are unquoted, and a CSV reader loses rows to their stray marks. So
    a cell counts as quoted only if it closes as a spreadsheet would close it."""
    remaining = iter(lines)
    ahead: deque[str] = deque()

    def to_next_mark() -> list[str]:
        for at in count():
            if at == len(ahead):
                if (line := next(remaining, None)) is None:
                    break
                ahead.append(line)
            if '"' in ahead[at].replace('""', ""):
                return list(islice(ahead, at + 1))
        return []

    number = 0
    while (text := ahead.popleft() if ahead else next(remaining, None)) is not None:
        start, number = number, number + 1
        if '"' not in text:
            yield start, text.split("\t")
            continue
        while (opening := _opening(text)) is not None and (more := to_next_mark()):
            if not _runs_on(text, opening, more, width):
                break
            text += "".join(ahead.popleft() for _ in more)
            number += len(more)
        cells = _cells(text)
        yield start, [each[0] if each[1] is None else each[1].replace('""', '"') for each in cells]


def _cells(text: str) -> Iterator[re.Match[str]]:
    at = 0
    while at < len(text) and (cell := _CELL.match(text, at)):
        yield cell
        at = cell.end() + 1


def _width(text: str) -> int:
    return sum(1 for _ in _cells(text))


def _opening(text: str) -> int | None:
    """Where a cell starts whose quote is still open at the end of the text."""
    return next(
        (each.start() for each in _cells(text) if _UNCLOSED.match(text, each.start())), None
    )


def _runs_on(text: str, opening: int, more: list[str], width: int) -> bool:
    """Whether the cell ends in the last of `more`. Tabs on the way could as well belong to other
    rows, so it then takes a header to show that the lines are no rows on their own."""
    whole = text + "".join(more)
    if not (cell := _CELL.match(whole, opening)) or cell[1] is None:
        return False
    separate = all(_width(line) == width for line in (text, *more))
    fits = _width(whole) == width or (width > 0 and _opening(whole) is not None)
    return "\t" not in cell[1] or (fits and not separate)
