"""An outside system's scores for pairs of words: a table of word, translation and score."""

import math
from collections import defaultdict
from pathlib import Path

from engine.files.rows import DEFAULT_ENCODING, unguard_formula
from engine.files.table import read_table
from index_config.errors import InputError
from index_config.words import folded, spelling

_ALIASES = {"source": "word", "target": "translation", "candidate": "translation"}


def read_pair_scores(path: Path, encoding: str = DEFAULT_ENCODING) -> dict[str, dict[str, float]]:
    """By folded word, each translation's score. A pair that is listed twice gets the higher."""
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    for row in read_table(path, ["word", "translation", "score"], (), encoding, _ALIASES):
        row.require_fit(path)
        word, other = (unguard_formula(row.cells[name]) for name in ("word", "translation"))
        try:
            score = float(row.cells["score"])
        except ValueError:
            score = math.nan
        if not abs(score) < 1e30:
            raise InputError(
                f'{path}, line {row.line}: the score "{row.cells["score"]:.40}" is not a finite '
                "number, written as in 0.5 or -1.2e3."
            )
        if not word or not other:
            raise InputError(f"{path}, line {row.line}: the word or the translation is missing.")
        listed = scores[folded(word)]
        listed[spelling(other)] = max(score, listed.get(spelling(other), score))
    if not scores:
        raise InputError(f"{path} has no scores.")
    return dict(scores)
