"""An outside system's scores for pairs of words: a table of word, translation and score."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from engine.files.rows import DEFAULT_ENCODING, read_rows, unguard_formula
from engine.files.table import TableRow, column_name, read_headed, read_table
from engine.files.typed import is_typed
from index_config.errors import InputError
from index_config.layout import File
from index_config.words import folded, spelling

_COLUMNS = ["word", "translation", "score"]
_ALIASES = {"source": "word", "target": "translation", "candidate": "translation"}
# In "1,234" the comma might as well mark thousands.
_DECIMAL_COMMA = re.compile(r",(?!\d{3}$)|(?<=^0),|(?<=^-0),")
_NUMBER = re.compile(r"[-+−]?[\d.,]+(?:e[-+]?\d+)?", re.IGNORECASE)


def read_pair_scores(
    path: File, encoding: str = DEFAULT_ENCODING, key: Callable[[str], str] = folded
) -> dict[str, dict[str, float]]:
    """By the word's `key`, each translation's score. A pair listed twice gets the higher."""
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    for row in _rows(Path(path), encoding):
        row.require_fit(path)
        if row.cells["confidence"] and not row.cells["score"]:
            # In a lexicon, a pair that a person accepted and the system never offered.
            continue
        word, other = (unguard_formula(row.cells[name]) for name in ("word", "translation"))
        try:
            score = float(_DECIMAL_COMMA.sub(".", row.cells["score"].replace("−", "-")))
        except ValueError:
            score = math.nan
        if not abs(score) < 1e30:
            raise InputError(
                f'{path}, line {row.line}: the score "{row.cells["score"]:.40}" is not a finite '
                "number, written as in 0.5 or -1.2e3."
            )
        if not word or not other:
            raise InputError(f"{path}, line {row.line}: the word or the translation is missing.")
        listed = scores[key(word)]
        listed[spelling(other)] = max(score, listed.get(spelling(other), score))
    if not scores:
        raise InputError(f"{path} has no scores.")
    return dict(scores)


def _rows(path: Path, encoding: str) -> Iterator[TableRow]:
    """Without a header, each row is a word, a translation and a number."""

    def is_header(cells: list[str]) -> bool:
        return set(_COLUMNS) <= {_ALIASES.get(name, name) for name in map(column_name, cells)}

    if not is_typed(path) and not read_headed(path, is_header, encoding):
        _, rows = read_rows(path, encoding, spaces=True)
        if rows and all(len(cells) == 3 and _NUMBER.fullmatch(cells[2]) for _, cells in rows):
            return (
                TableRow(line, dict(zip(_COLUMNS, cells, strict=True), confidence=""), False)
                for line, cells in rows
            )
    return read_table(path, _COLUMNS, ["confidence"], encoding, _ALIASES)
