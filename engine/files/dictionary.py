"""Bilingual dictionaries: MMID, MUSE, XLING, Bergsma and Van Durme, and spreadsheet exports."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from engine.files.columns import SCORED, find_columns
from engine.files.rows import DEFAULT_ENCODING, read_rows, unguard_formula
from engine.files.totals import without_totals
from engine.files.typed import is_typed
from index_config.errors import InputError
from index_config.languages import language_code
from index_config.layout import File

HEADER, TOTAL = "a header or title", "a total"


@dataclass(frozen=True)
class SkippedRow:
    line: int
    cause: str


@dataclass(frozen=True)
class Dictionary:
    """(word, translation) pairs, and every row of the file that gave none."""

    pairs: tuple[tuple[str, str], ...]
    skipped: tuple[SkippedRow, ...] = ()
    file: Path | None = field(default=None, compare=False, repr=False)


DictionaryLike = File | Dictionary | Mapping[str, str | Iterable[str]] | Iterable[Sequence[str]]
"""A file; a mapping from each word to its translation, or to several; or pairs."""


def read_dictionary(
    path: File,
    languages: tuple[str, str] | None = None,
    *,
    swap: bool = False,
    encoding: str = DEFAULT_ENCODING,
) -> Dictionary:
    """A word, then its translations, on each row. `swap` reads it the other way round, and so does
    a header that names the two `languages` in the other order. Other columns are ignored."""
    path = Path(path)
    if is_typed(path):
        raise InputError(f"A dictionary is a text file or a workbook, and {path} is neither.")
    separator, rows = read_rows(path, encoding, spaces=True)
    # A row that is one quoted cell is rather a word and a translation with a stray mark each.
    rows = [
        (line, f'"{cells[0]}"'.split("\t") if len(cells) == 1 and "\t" in cells[0] else cells)
        for line, cells in rows
    ]
    entries = dict(without_totals(rows))
    columns = find_columns(list(entries.items()), languages and _codes(languages), path)
    turn = swap and not columns.turned
    skipped: list[SkippedRow] = []
    pairs: dict[tuple[str, str], None] = {}
    for line, cells in rows:
        if columns.header_line:
            # Pictolex writes a header, and guards words that look like formulas.
            cells = list(map(unguard_formula, cells))
        word = cells[columns.word] if columns.word < len(cells) else ""
        translations = [cells[at] for at in columns.translations if at < len(cells) and cells[at]]
        if line <= columns.header_line or entries.get(columns.header_line) == cells:
            skipped.append(SkippedRow(line, HEADER))
        elif line not in entries:
            skipped.append(SkippedRow(line, TOTAL))
        elif not word or not translations:
            skipped.append(SkippedRow(line, "no translation" if word else "no word"))
        elif separator == " " and len(translations) > 1:
            skipped.append(SkippedRow(line, "more than two words with only spaces between them"))
        else:
            pairs |= {(other, word) if turn else (word, other): None for other in translations}
    if not pairs:
        last = f" Line {skipped[-1].line} has {skipped[-1].cause}." if skipped else ""
        raise InputError(f"{path} has no row with a word and its translation.{last}")
    return Dictionary(tuple(pairs), tuple(skipped), path.absolute())


def as_dictionary(given: DictionaryLike, languages: tuple[str, str]) -> Dictionary:
    if isinstance(given, Dictionary):
        return given
    if isinstance(given, str | PathLike):
        return read_dictionary(given, languages)
    if not isinstance(given, Iterable):
        raise InputError(f"A dictionary is a file, a dict or pairs, not {type(given).__name__}.")
    entries = given.items() if isinstance(given, Mapping) else given
    if not (pairs := dict.fromkeys(pair for entry in entries for pair in _pairs(entry))):
        raise InputError("The dictionary has no word with a translation.")
    return Dictionary(tuple(pairs))


def _pairs(entry: object) -> Iterator[tuple[str, str]]:
    match list(entry) if isinstance(entry, Iterable) and not isinstance(entry, str) else None:
        case [str(), str(), float()] | [str(), Mapping()]:
            raise InputError(f"The dictionary {SCORED}")
        case [str(word), Iterable() as given] if word.strip():
            others = [given] if isinstance(given, str) else list(given)
            if all(isinstance(other, str) and other.strip() for other in others):
                return ((word.strip(), other.strip()) for other in others)
    raise InputError(f"A dictionary's entry is a word and its translations, not {entry!r:.80}.")


def _codes(languages: tuple[str, str]) -> tuple[str, str]:
    return language_code(languages[0]), language_code(languages[1])
