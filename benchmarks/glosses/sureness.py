"""Whether a gloss's confidence holds: when its name is there, when it is not, and when none is."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.glosses.samples import Case
from engine.arrays import Doubles, Mask
from engine.glosses import Glosser
from engine.results.lookups import DOUBTFUL_BELOW
from index_config.words import folded

BANDS = (0, 0.3, 0.5, DOUBTFUL_BELOW, 0.8, 0.9, 1)


class Firsts(NamedTuple):
    """Of each case's first gloss."""

    confidence: Doubles
    is_right: Mask
    is_answerable: Mask

    @property
    def is_sure(self) -> Mask:
        return self.confidence >= DOUBTFUL_BELOW

    @property
    def precision(self) -> float:
        return self.is_right[self.is_sure].sum() / max(self.is_sure.sum(), 1)

    @property
    def coverage(self) -> float:
        """The share of the answerable cases that are both sure and right."""
        return self.is_right[self.is_sure].sum() / max(self.is_answerable.sum(), 1)

    def summary(self) -> str:
        """Precision and coverage, then the sure share of all cases, or of those with no answer."""
        rest = self.is_sure if self.is_answerable.all() else self.is_sure[~self.is_answerable]
        return f"{self.precision:.2f} / {self.coverage:.2f} / {rest.mean():.2f}"

    def reliability(self) -> list[str]:
        """For each band, the mean confidence, the share that is right, and the count."""
        bands = np.digitize(self.confidence, BANDS[1:-1])
        return [
            f"{self.confidence[rows].mean():.2f} / {self.is_right[rows].mean():.2f} ({rows.sum()})"
            if (rows := bands == band).any()
            else ""
            for band in range(len(BANDS) - 1)
        ]


def firsts(glossers: Iterable[Glosser], cases: Sequence[Case]) -> Firsts:
    found = []
    for glosser in glossers:
        listed = set(map(folded, glosser.words))
        for case, [best] in zip(
            cases, glosser.best_of_each((case.images for case in cases), 1), strict=True
        ):
            is_right = folded(best.word) in case.gold
            found.append((best.confidence, is_right, not listed.isdisjoint(case.gold)))
    return Firsts(*map(np.array, zip(*found, strict=True)))
