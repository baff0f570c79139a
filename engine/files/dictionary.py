"""Bilingual dictionaries: MMID, MUSE, XLING, Bergsma and Van Durme, and spreadsheet exports."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from engine.files.rows import (
    DEFAULT_ENCODING,
    Row,
    is_workbook,
    read_lines,
    read_sheet,
    split_rows,
    unguard_formula,
)
from index_config.errors import InputError, UnknownLanguageError
from index_config.languages import language_code

HEADER, HEADER_WITHIN_ROWS = "a header or title", 5
_HEADINGS = {
    *("word", "headword", "term", "lemma", "source", "src", "foreign", "original"),
    *("translation", "translations", "target", "tgt", "trg", "gloss", "meaning"),
}


@dataclass(frozen=True)
class SkippedRow:
    line: int
    cause: str


@dataclass(frozen=True)
class Dictionary:
    """(word, translation) pairs, and every row of the file that gave none."""

    pairs: tuple[tuple[str, str], ...]
    skipped: tuple[SkippedRow, ...] = ()


def read_dictionary(
    path: Path,
    languages: tuple[str, str] | None = None,
    *,
    swap: bool = False,
    encoding: str = DEFAULT_ENCODING,
) -> Dictionary:
    """A word, then its translations, on each row. `swap` reads it the other way round, and so does
    a header that names the two `languages` in the other order."""
    separator, rows = read_rows(path, encoding, spaces=True)
    skipped, notes = [], set()
    if header := _find_header(rows, languages):
        header_line, headings = header
        kinds = [_heading(cell, languages) for cell in headings]
        swap = swap or (languages is not None and tuple(kinds[:2]) == languages[::-1])
        notes = {at for at, kind in enumerate(kinds) if headings[at] and not kind}
        # `engine lexicon` writes a header, and guards words that look like formulas.
        rows = [(line, list(map(unguard_formula, cells))) for line, cells in rows]
        skipped = [SkippedRow(line, HEADER) for line, _ in rows if line <= header_line]

    pairs: dict[tuple[str, str], None] = {}
    for line, cells in rows[len(skipped) :]:
        word, *others = ("" if at in notes else cell for at, cell in enumerate(cells))
        translations = [other for other in others if other]
        if not word or not translations:
            skipped.append(SkippedRow(line, "no translation" if word else "no word"))
        elif separator == " " and len(translations) > 1:
            skipped.append(SkippedRow(line, "more than two words with only spaces between them"))
        else:
            pairs |= {(other, word) if swap else (word, other): None for other in translations}
    if not pairs:
        last = f" Line {skipped[-1].line} has {skipped[-1].cause}." if skipped else ""
        raise InputError(f"{path} has no row with a word and its translation.{last}")
    return Dictionary(tuple(pairs), tuple(skipped))


def as_dictionary(
    given: str | PathLike[str] | Dictionary, languages: tuple[str, str]
) -> Dictionary:
    return given if isinstance(given, Dictionary) else read_dictionary(Path(given), languages)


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


def _separator(lines: list[str]) -> str | None:
    filled = [line for line in lines if line.strip()]
    counts = {separator: sum(separator in line for line in filled) for separator in "\t;,|"}
    # In order of how seldom a word would hold one.
    common = (separator for separator, count in counts.items() if 2 * count >= len(filled))
    return next(common, "\t" if counts["\t"] else None)


def _find_header(rows: list[Row], languages: tuple[str, str] | None) -> Row | None:
    full_rows = [row for row in rows if _filled(row[1]) > 1]
    for line, cells in full_rows[:HEADER_WITHIN_ROWS]:
        first, second = [_heading(cell, languages) for cell in cells if cell][:2]
        if first and second and first != second:
            return line, cells
    return None


def _heading(cell: str, languages: Iterable[str] | None) -> str | None:
    """The column heading or the language code that a cell spells, if it is one."""
    name = re.sub(r"[\s_-]+word$", "", cell.casefold())
    if (unnumbered := re.sub(r"[\s_-]*\d+$", "", name)) in _HEADINGS:
        return unnumbered
    try:
        code = language_code(name)
    except UnknownLanguageError:
        return None
    return code if code in (languages or ()) else None


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _blanks(cells: list[str]) -> int:
    return next(at for at, cell in enumerate(cells) if cell)
