"""Fits the weights of engine/glosses/confidence.py, on the tuning words alone.

python -m benchmarks.glosses.fit DATA WORK
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.glosses.lists import MISSING, english_without, own_without, with_synonyms
from benchmarks.glosses.samples import Case, Samples, Vectors
from benchmarks.real_data import RealData
from engine.glosses import Glosser, reads_any_language, shipped_names
from engine.glosses.confidence import SURE
from index_config.models import MODEL_PRESETS
from index_config.words import folded

PHOTOGRAPHS, PLACES, SEEDS = 4, 3, 3
# How much each share of missing names counts in the regression.
EMPHASIS = dict(zip(MISSING, (4, 1, 0.5), strict=True))
# The share that must be right above the threshold: over 70%, since other words will differ.
PRECISION = 0.75
# The share of right names that may then be missing, from the English list and from a user's. Among
# thousands of names a near miss always remains, and with 80% missing no threshold is precise.
HARDEST = {False: 0.5, True: 0.8}


class Row(NamedTuple):
    task: str
    is_own: bool
    missing: float
    place: int
    features: np.ndarray
    is_right: bool


def judged(glosser: Glosser, cases: Sequence[Case]) -> Iterator[tuple[int, np.ndarray, bool]]:
    found = glosser.evidence_of_each((case.images for case in cases), PLACES)
    for case, (slots, _, features) in zip(cases, found, strict=True):
        for place, slot in enumerate(slots):
            yield place, features[place], folded(glosser.words[slot]) in case.gold


def rows(real: RealData, preset: str) -> Iterator[Row]:
    english, vectors = shipped_names(preset), Vectors(preset, real.work)
    samples = Samples(real, vectors, tuning=True, photographs=PHOTOGRAPHS)
    photographs = [
        *samples.photographs(1, draws=3),
        *samples.photographs(3, draws=2),
        *samples.photographs(PHOTOGRAPHS, good=0.6, draws=1),
    ]
    tasks = {"photographs": photographs, "drawings": samples.drawings()}
    lists = tasks | (
        {"French": samples.drawings("fr")} if reads_any_language(vectors.model) else {}
    )
    for share in MISSING:
        for seed in range(SEEDS if share else 1):
            for cases in (with_synonyms(each, english) for each in tasks.values()):
                glosser = english_without(cases, english, share, seed)
                yield from (Row(preset, False, share, *row) for row in judged(glosser, cases))
            for name, cases in lists.items():
                glosser, task = own_without(cases, english, vectors, share, seed), preset + name
                yield from (Row(task, True, share, *row) for row in judged(glosser, cases))


def fitted(found: Sequence[Row]) -> tuple[list[float], float]:
    """The weights, and the least threshold above which every task's hardest case is precise."""
    tasks, _, missing, places, features, right = map(np.array, zip(*found, strict=True))
    weights = [EMPHASIS[share] / (SEEDS if share else 1) for share in missing]
    model = LogisticRegression(fit_intercept=False, C=10, max_iter=1000)
    chances = model.fit(features, right, weights).predict_proba(features)[:, 1]
    firsts = (missing == HARDEST[found[0].is_own]) & (places == 0)
    hardest = [firsts & (tasks == each) for each in set(tasks)]
    for threshold in np.arange(SURE, 1, 0.005):
        sure = [right[rows & (chances >= threshold)] for rows in hardest]
        if all(each.sum() >= PRECISION * len(each) for each in sure):
            break
    return model.coef_[0].round(3).tolist(), round(float(threshold), 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--presets", nargs="+", default=list(MODEL_PRESETS))
    args = parser.parse_args()
    found = [row for preset in args.presets for row in rows(RealData(args.data, args.work), preset)]
    for is_own in (False, True):
        print(*fitted([row for row in found if row.is_own == is_own]))


if __name__ == "__main__":
    main()
