"""An outside system's scores for pairs of words: a table of word, translation and score."""

import math
import re
from collections import defaultdict
from collections.abc import Callable

from engine.files.rows import DEFAULT_ENCODING, unguard_formula
from engine.files.table import read_table
from index_config.errors import InputError
from index_config.layout import File
from index_config.words import folded, spelling

_ALIASES = {"source": "word", "target": "translation", "candidate": "translation"}
# In "1,234" the comma might as well mark thousands.
_DECIMAL_COMMA = re.compile(r",(?!\d{3}$)|(?<=^0),|(?<=^-0),")


def read_pair_scores(
    path: File, encoding: str = DEFAULT_ENCODING, key: Callable[[str], str] = folded
) -> dict[str, dict[str, float]]:
    """By the word's `key`, each translation's score. A pair listed twice gets the higher."""
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    for row in read_table(
        path, ["word", "translation", "score"], ["confidence"], encoding, _ALIASES
    ):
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
