"""Delimited text and workbooks, as numbered rows of cells."""

import csv
import lzma
import re
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from index_config.errors import InputError

DEFAULT_ENCODING = "utf-8"
MAX_LINE_CHARACTERS = 1 << 22
Row = tuple[int, list[str]]

_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_UNCLOSED = re.compile(r'"(?:[^"\t]|"")*+')
_FORMULA = re.compile(r"'*[=+@\t\r-]")
csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))


def read_lines(path: Path, encoding: str = DEFAULT_ENCODING) -> Iterator[str]:
    with text_errors(path, encoding), path.open(encoding=encoding) as file:
        while line := file.readline(MAX_LINE_CHARACTERS):
            if len(line) == MAX_LINE_CHARACTERS:
                raise InputError(f"{path} has a line of {len(line):,} characters or more.")
            if "\0" in line:
                raise UnicodeError
            yield line.lstrip("\ufeff")


@contextmanager
def text_errors(path: Path, encoding: str) -> Iterator[None]:
    """Any failure to read a text file, even a compressed one, as one line."""
    try:
        yield
    except UnicodeError:
        raise InputError(
            f"{path} is not {encoding} text. Name its encoding with `encoding`, such as "
            "utf-16, latin-1 or cp1252."
        ) from None
    except LookupError:
        raise InputError(f'"{encoding}" is not a text encoding.') from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {cause}.") from None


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


def split_rows(lines: Iterable[str], separator: str, path: Path, first: int = 1) -> Iterator[Row]:
    """Rows that hold anything, with trimmed cells and no empty ones at the end."""
    if separator == "\t":
        rows = _tab_rows(lines)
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


def _tab_rows(lines: Iterable[str]) -> Iterator[Row]:
    """Most tab-separated files are unquoted, and a CSV reader loses rows to their stray marks. So
    a cell counts as quoted only if it closes as a spreadsheet would close it, before any tab."""
    numbered = enumerate(lines)
    ahead: deque[tuple[int, str]] = deque()

    def rest_of_cell() -> str:
        while entry := next(numbered, None):
            ahead.append(entry)
            if not _UNCLOSED.fullmatch('"' + entry[1]):
                if not _QUOTED.fullmatch('"' + entry[1].split("\t")[0].strip()):
                    break
                rest = "".join(line for _, line in ahead)
                ahead.clear()
                return rest
        return ""

    while entry := (ahead.popleft() if ahead else next(numbered, None)):
        number, line = entry
        cells = line.split("\t")
        if '"' in line:
            while not ahead and _opens_quote(cells[-1]) and (rest := rest_of_cell()):
                cells += (cells.pop() + rest).split("\t")
            cells = [_unquoted(cell.strip()) for cell in cells]
        yield number, cells


def _opens_quote(cell: str) -> bool:
    # A mark on its own is a word.
    return cell.strip() != '"' and _UNCLOSED.fullmatch(cell) is not None


def _unquoted(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell
