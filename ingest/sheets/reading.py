"""From a sheet's rows to its words and their senses."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import normalize

from engine.files.rows import Row, is_workbook, unguard_formula
from engine.files.table import column_name, read_headed
from engine.store.ledger import digest
from index_config.errors import InputError
from index_config.words import folded, word_fault
from ingest.names import listed
from ingest.sheets.headings import Column, Headings, Role
from ingest.tables.rows import ALIASES, DETAILS, IMAGE_COLUMNS, WORD_COLUMNS

Gloss = tuple[str, str]
"""A language's code, and a translation into it."""
_NOTHING = re.compile(r"[-–—?]+|n/a", re.IGNORECASE)
# A formula's errors, and the fence round a table that was pasted from a chat.
_DEBRIS = re.compile(r"#(N/A|NAME\?|(REF|VALUE|NUM|NULL|DIV/0)!)|```\w*")


@dataclass(frozen=True)
class Photo:
    """A cell that names one photograph or several, and the credit on its row."""

    cell: str
    details: dict[str, str]


@dataclass
class SheetSense:
    label: str
    part_of_speech: str
    glosses: list[Gloss]
    photos: list[Photo] = field(default_factory=list)

    @property
    def fingerprint(self) -> str:
        said = self.label, self.part_of_speech, self.glosses, [each.cell for each in self.photos]
        return digest(json.dumps(said)).hex()


@dataclass(frozen=True)
class Fault:
    word: str
    line: int
    cause: str


class Sheet:
    """The header of a text table or a workbook. The rows are read by `read`."""

    def __init__(self, path: Path, encoding: str, headings: Headings) -> None:
        self.path, self._encoding, self._headings = path, encoding, headings
        self._header, _ = self._open()
        if missing := headings.missing(self._header):
            raise InputError(f'{path} has no column "{missing[0]}". It has {_all(self._header)}.')
        self.columns = headings.columns(self._header, path)
        used = {each.at for each in self.columns}
        self.unused = [each for at, each in enumerate(self._header) if each and at not in used]
        self.words: dict[str, list[SheetSense]] = {}
        self.spellings: dict[str, str] = {}
        self.faults: list[Fault] = []

    @property
    def is_plain(self) -> bool:
        """Whether it is a list of words and images, with nothing of a dictionary in it."""
        usual = {Role.WORD: WORD_COLUMNS, Role.PHOTO: IMAGE_COLUMNS}
        return len(self.of(Role.PHOTO)) == 1 and all(
            each.given or column_name(each.heading) in usual[each.role]
            if each.role in usual
            else ALIASES.get(name := column_name(each.heading), name) in DETAILS
            for each in self.columns
        )

    def of(self, role: Role) -> list[Column]:
        return [each for each in self.columns if each.role == role]

    def read(self, present: Callable[[str], str]) -> None:
        """`present` gives the spelling that a headword now has, and `spellings` the sheet's."""
        above: tuple[list[str], str] = [], ""
        for line, cells in self._open()[1]:
            typed = [word for cell in self._cells(cells, Role.WORD) for word in listed(cell)]
            sense = self._sense(cells)
            if _follows(sense.label, above[1]) and _alike(typed) in ([], _alike(above[0])):
                typed = above[0]
            above = typed, sense.label
            if self._overflows(cells):
                causes = dict.fromkeys(typed or [""], "more cells than the header")
            else:
                causes = {word: fault for word in typed or [""] if (fault := _fault(word, sense))}
            if typed or sense.glosses or sense.photos:
                self.faults += [
                    Fault(word and present(word), line, c) for word, c in causes.items()
                ]
            for word in (each for each in typed if each not in causes):
                self.spellings[now := present(word)] = word
                _join(self.words.setdefault(now, []), self._sense(cells))
        for senses in self.words.values():
            _number(senses)

    def _open(self) -> tuple[list[str], Iterator[Row]]:
        for is_header in (self._headings.is_header, self._headings.is_partly_header):
            if found := read_headed(self.path, is_header, self._encoding):
                if is_header == self._headings.is_header or self._headings.missing(found[0]):
                    return found
                has_words = self._headings.is_header([*found[0], "photo", "gloss"])
                lacking = "photographs or glosses" if has_words else "the words"
                example = "photo" if has_words else "word"
                raise InputError(
                    f"{self.path} has no header row with a column for {lacking}. Name one with "
                    f"`columns`, as in {example}=HEADING. It has {_all(found[0])}."
                )
        raise InputError(
            f'{self.path} has no header row with headings such as "Headword", "Gloss" and '
            '"Photo". Add one, or name its own with `columns`, as in word=HEADING.'
        )

    def _cells(self, cells: Sequence[str], role: Role) -> list[str]:
        return [cell for each in self.of(role) if (cell := _cell(cells, each))]

    def _sense(self, cells: Sequence[str]) -> SheetSense:
        glosses = (
            (each.language, text)
            for each in self.of(Role.GLOSS)
            for text in listed(_cell(cells, each))
        )
        details = {name: "".join(self._cells(cells, Role(name))) for name in DETAILS}
        return SheetSense(
            ".".join(_label(each) for each in self._cells(cells, Role.SENSE)),
            " ".join(" ".join(self._cells(cells, Role.PART_OF_SPEECH)).split()),
            list(dict.fromkeys(glosses)),
            [Photo(cell, details) for cell in self._cells(cells, Role.PHOTO)],
        )

    def _overflows(self, cells: Sequence[str]) -> bool:
        """In text, that may be a separator in a cell. In a workbook it is a column with no name."""
        if len(cells) <= len(self._header):
            return False
        if is_workbook(self.path) and "one without a heading" not in self.unused:
            self.unused.append("one without a heading")
        return not is_workbook(self.path)


def _all(header: Iterable[str]) -> str:
    return f"{', '.join(filter(None, header)):.300}"


def _cell(cells: Sequence[str], column: Column) -> str:
    text = cells[column.at] if column.at < len(cells) else ""
    blank = _DEBRIS.fullmatch(text) or (column.role != Role.WORD and _NOTHING.fullmatch(text))
    return "" if blank else unguard_formula(text)


def _label(cell: str) -> str:
    """People number senses "1", "1." and "1)", and a spreadsheet may save "1.0" or "01"."""
    text = " ".join(cell.split())
    bare = text.removesuffix(".0").removesuffix(",0").strip("().")
    return str(int(bare)) if bare.isdecimal() and len(bare) < 10 else text


def _follows(label: str, above: str) -> bool:
    """A headword is often written on its first sense's row alone."""
    return label.isdecimal() and (above or "1").isdecimal() and int(label) == int(above or 1) + 1


def _alike(words: Iterable[str]) -> list[str]:
    """Without what a spreadsheet's autocorrection may change from one row to the next."""
    return [folded(normalize("NFKC", word)).rstrip(".") for word in words]


def _fault(word: str, sense: SheetSense) -> str | None:
    faults = (word_fault(text) for _, text in sense.glosses)
    return word_fault(word) or next((f"gloss: {each}" for each in faults if each), None)


def _join(senses: list[SheetSense], row: SheetSense) -> None:
    """Rows of one word are different senses unless they say that they are the same."""

    def is_same(sense: SheetSense) -> bool:
        parts = sense.part_of_speech.casefold(), row.part_of_speech.casefold()
        if all(parts) and parts[0] != parts[1]:
            return False
        if row.label:
            return sense.label == row.label
        return (
            not row.glosses or not sense.glosses or not set(row.glosses).isdisjoint(sense.glosses)
        )

    if same := next(filter(is_same, reversed(senses)), None):
        same.part_of_speech = same.part_of_speech or row.part_of_speech
        same.glosses += [each for each in row.glosses if each not in same.glosses]
        same.photos += row.photos
    else:
        senses.append(row)


def _number(senses: list[SheetSense]) -> None:
    """Put numbered senses in order. A label that only repeats a sense's place is dropped."""
    if all(each.label.isdecimal() for each in senses):
        senses.sort(key=lambda each: int(each.label))
    for number, each in enumerate(senses, start=1):
        each.label = "" if each.label == str(number) else each.label
