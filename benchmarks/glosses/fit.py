"""Fits engine/glosses/confidence.json, on the tuning words alone.

python -m benchmarks.glosses.fit DATA WORK
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.glosses.lists import english_without, own_without, unaided, with_synonyms
from benchmarks.glosses.samples import TUNING_PHOTOGRAPHS, Case, Samples, Vectors
from benchmarks.real_data import RealData
from engine.glosses import Glosser, Names, reads_any_language, shipped_names
from engine.glosses.confidence import FEATURES, WEIGHTS_FILE, calibration
from index_config.words import folded

PLACES = 5
# How much each share of missing names counts. The English list has a name for nearly everything,
# and a user's list must hold even if it has few of the things.
ENGLISH, OWN = {0: 1, 0.5: 0.06}, {0: 0.25, 0.5: 0.5, 0.8: 2.5}


class Row(NamedTuple):
    weight: float
    features: np.ndarray
    is_right: bool
    others_share: float
    is_another_right: bool


def judged(glosser: Glosser, cases: Sequence[Case], weight: float) -> Iterator[Row]:
    found = glosser.evidence_of_each((case.images for case in cases), PLACES)
    for case, (slots, rows, _, evidence) in zip(cases, found, strict=True):
        first, *others = (folded(glosser.words[slot]) in case.gold for slot in slots)
        share = evidence.shares[rows[1:]].sum()
        yield Row(weight / len(cases), evidence.features, first, share, any(others))


def rows(english: Names, samples: Samples, many: int) -> Iterator[tuple[bool, Row]]:
    """Each with whether it is for a user's list."""
    photographs = [
        *samples.photographs(1, draws=4),
        *samples.photographs(3, draws=2),
        *samples.photographs(many, draws=1),
        *samples.photographs(many, good=0.6, draws=1),
    ]
    tasks = [(3, photographs), (0.5, samples.everyday()), (0.5, samples.drawings())]
    nothing = [(0.08, samples.unrelated(n, drawn)) for n in (2, 3, 8) for drawn in (False, True)]
    nothing += [(0.12, samples.synthetic(kind)) for kind in ("blank", "noise")]
    nothing += [(0.15, samples.abstract())]
    whole, listed = Glosser(english), own_without(photographs, english, samples.vectors, 0, 0)
    for weight, cases in nothing:
        yield from ((False, row) for row in judged(whole, cases, weight))
        yield from ((True, row) for row in judged(listed, cases, weight * sum(OWN.values())))
    for weight, cases in tasks:
        named = with_synonyms(cases, english)
        for share, emphasis in ENGLISH.items():
            glosser = english_without(cases, english, share, seed=0)
            yield from ((False, row) for row in judged(glosser, named, weight * emphasis))
    # The drawings' names are many and close, which is the hardest that a user's list can be.
    languages = ("en", "fr") if reads_any_language(samples.vectors.model) else ("en",)
    tasks[-1:] = [(5 / len(languages), samples.drawings(language)) for language in languages]
    for weight, cases in tasks:
        for share, emphasis in OWN.items():
            glosser = own_without(cases, english, samples.vectors, share, seed=0)
            yield from ((True, row) for row in judged(glosser, cases, weight * emphasis))


def fitted(found: Sequence[Row]) -> dict[str, float]:
    weights, features, right, shares, another = map(np.array, zip(*found, strict=True))
    scales = np.r_[0.01, features[:, 1:].std(axis=0).clip(min=0.05)]
    model = LogisticRegression(fit_intercept=False, max_iter=1000)
    model.fit(features / scales, right, 1000 * weights / weights.sum())
    left = model.predict_proba(features / scales)[:, 0]
    others = min(1, weights @ (another & ~right) / (weights @ (left * shares)))
    values = np.r_[model.coef_[0] / scales, others].round(3).tolist()
    return dict(zip((*FEATURES, "others"), values, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    found = defaultdict(list)
    for preset, count in TUNING_PHOTOGRAPHS.items():
        samples = Samples(RealData(args.data, args.work), Vectors(preset, args.work), True, count)
        for english in (shipped_names(preset), unaided(shipped_names(preset))):
            for is_own, row in rows(english, samples, min(count, 8)):
                found[calibration(english.preset, is_own)].append(row)
    weights = {name: fitted(each) for name, each in found.items()}
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
