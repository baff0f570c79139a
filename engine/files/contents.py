"""What a table's columns hold: words, or numbers, tags, sentences and other notes."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from engine.files.rows import Row

SAMPLE_ROWS, FEWEST_NOTES = 2_000, 3
_NUMBER = re.compile(r"[-+−]?(?:\d[\d,. ]*|[.,]\d+)(?:e[-+]?\d+)?%?", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"\d+(?:[.,]0)?|[1-9]\d{0,2}(?:[,. ]\d{3})+|\d+(?:\.\d+){2,}\.?")
_NO_WORD = re.compile(
    r"\W*\d[\d\W]*|\w+://.*|.*\.(?:jpe?g|png|webp|gif|wav|mp3)"
    r"|/.+/|\[.+\]|true|false|yes|no|[xy✓?-]|(?:n|v|a|r|s|m|f|nn[sp]?|vb[dgnpz]?|jj|rb|n[mf]|v[it]"
    r"|adj|adv|adp|aux|num|det|pron|prep|propn|[cs]?conj|intj|interj|part|noun|verb|adjective"
    r"|adverb|pronoun|preposition|conjunction|interjection|numeral|name|phrase|nom|verbe)\.?",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"[a-z]{0,5}[-_#]?\d[\d\W_tz]*|[0-9a-f-]{16,}", re.IGNORECASE)


class Contents:
    def __init__(self, rows: Sequence[Row], width: int) -> None:
        self.rows = [cells for _, cells in rows[:: len(rows) // SAMPLE_ROWS + 1]]
        self.first_rows = [cells for _, cells in rows[:SAMPLE_ROWS]]
        self.width = width

    def cells(self, at: int) -> list[str]:
        return [cells[at] for cells in self.rows if at < len(cells) and cells[at]]

    def mostly(self, at: int, pattern: re.Pattern[str]) -> bool:
        """The first cell may be a heading that was not recognised."""
        fits = [bool(pattern.fullmatch(cell)) for cell in self.cells(at)]
        fits = fits[1:] if len(fits) > 2 else fits
        return bool(fits) and sum(fits) >= 0.8 * len(fits)

    def has_numbers(self, at: int) -> bool:
        return self.mostly(at, _NUMBER)

    def has_fractions(self, at: int) -> bool:
        numbers = filter(_NUMBER.fullmatch, self.cells(at))
        return self.has_numbers(at) and not all(map(_WHOLE_NUMBER.fullmatch, numbers))

    def has_words(self, at: int) -> bool:
        """Rather than numbers, tags, labels or nothing."""
        is_note = any(self.mostly(at, each) for each in (_NUMBER, _NO_WORD, _IDENTIFIER))
        return bool(self.cells(at)) and not is_note and not self._has_labels(at)

    def varies_within_words(self, at: int, word: int) -> bool:
        values = defaultdict(set)
        for cells in self.first_rows:
            if max(at, word) < len(cells):
                values[cells[word]].add(cells[at])
        return 2 * sum(len(each) > 1 for each in values.values()) > len(values)

    def grades(self, at: int, word: int) -> bool:
        """Whether numbers tell most words' translations apart, other than by counting the rows."""
        numbers = [(len(cell), cell) for cell in self.cells(at)]
        counts_rows = numbers == sorted(set(numbers))
        return self.has_numbers(at) and not counts_rows and self.varies_within_words(at, word)

    def worded(self, among: Sequence[int], fewest: int = 2) -> list[int]:
        """Those that hold words. Later translations leave a column half empty, and notes do not."""
        filled = [at for at in among if 2 * len(self.cells(at)) >= len(self.rows)]
        if not filled or len(filled) < fewest:
            return list(among)
        patterns = (partial(self.mostly, pattern=each) for each in (_NUMBER, _NO_WORD, _IDENTIFIER))
        signs: list[Callable[[int], bool]] = [*patterns, self._has_prose, self._has_labels]
        kept = filled
        for is_note in signs:
            if len(others := [at for at in kept if not is_note(at)]) >= fewest:
                kept = others
        later = [
            at
            for at in among
            if at > filled[0] and at not in filled
            if len(self.cells(at)) < FEWEST_NOTES or not self.mostly(at, _NO_WORD)
        ]
        return [*kept[:1], *sorted([*kept[1:], *later])]

    def _has_prose(self, at: int) -> bool:
        cells = self.cells(at)
        long = sum(len(cell.split()) + 2 * cell.endswith(tuple(".!?")) > 3 for cell in cells)
        return 2 * long > len(cells) or 2 * sum(cell.endswith("。") for cell in cells) > len(cells)

    def _has_labels(self, at: int) -> bool:
        """A few values that recur, where the other columns have many."""
        distinct = [len(set(self.cells(each))) for each in range(min(self.width, 8))]
        own = len(set(cells := self.cells(at)[1:]))
        return 0 < 3 * own <= len(cells) and sum(each >= 2 * own for each in distinct) >= 2
