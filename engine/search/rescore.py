"""Exact scores for as few candidates as the question needs.

Candidates arrive with estimates. Each one rescored shows how far the estimates err for this query,
and rescoring goes on until no other is within that error of mattering.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import Floats, Ints, Mask, least

# Scores this close are ties: it is the noise of a float32 sum.
TIE = 1e-6
# An estimate is trusted to within this many deviations of the errors seen. They have long tails,
# since a near-duplicate also matches in what compression drops.
DEVIATIONS = 9.0
FEWEST_RESCORED = 24
# Ranks are exact down to here. Deeper ones may rest on estimates.
EXACT_RANKS = 20


@dataclass(frozen=True)
class GoldRank:
    """How many candidates beat a gold slot; how many tie with it, itself included; and how many of
    those are gold."""

    slot: int
    better: int
    tied: int
    tied_gold: int
    estimated: bool


class Rescorer:
    """`exact` scores slots; `free` is how many it can score for next to nothing."""

    def __init__(
        self, slots: Ints, estimates: Floats, exact: Callable[[Ints], Floats], free: int
    ) -> None:
        self.slots, self._estimates, self.exact = slots, estimates, exact
        self._first_batch = max(FEWEST_RESCORED, free)
        self._scores = np.empty(len(slots), np.float32)
        self._known = np.zeros(len(slots), bool)

    @classmethod
    def known(cls, slots: Ints, scores: Floats) -> Self:
        """For slots in order, whose scores are exact already."""
        return cls(slots, scores, lambda some: scores[slots.searchsorted(some)], 0)

    def leaders(self, k: int) -> Ints:
        """The positions of the best `k` estimates, and of any that tie with the last."""
        return np.flatnonzero(self._estimates >= self._estimates[least(-self._estimates, k)].min())

    def best(self, k: int) -> tuple[Ints, Floats]:
        """The best `k` slots, and any that tie with the last, in no order."""
        if not len(self.slots):
            return self.slots, self._scores
        self._rescore(self.leaders(max(self._first_batch, 2 * k)))
        while True:
            known = np.flatnonzero(self._known)
            bar = np.sort(self._scores[known])[-k:][0]
            shift, doubt = self._errors(self._known)
            rivals = np.flatnonzero((self._estimates >= bar - shift - doubt) & ~self._known)
            if not len(rivals):
                best = known[self._scores[known] >= bar]
                return self.slots[best], self._scores[best]
            self._rescore(rivals[least(-self._estimates[rivals], len(known))])

    def refined(self, k: int) -> Floats:
        """Better estimates: scores for whatever may be among the best `k`, on one scale."""
        if not len(self.best(k)[0]):
            return self._estimates
        return np.where(self._known, self._scores, self._estimates + self._errors(self._known)[0])

    def contenders(self, k: int) -> tuple[Ints, Floats]:
        """As `refined`, for just the slots that had to be rescored."""
        self.best(k)
        return self.slots[self._known], self._scores[self._known]

    def shifted(self) -> Floats:
        """The estimates, moved onto the scale of exact scores."""
        if not len(self.slots):
            return self._estimates
        self._rescore(self.leaders(FEWEST_RESCORED))
        return self._estimates + np.float32(self._errors(self._known)[0])

    def gold_rank(self, gold: Ints) -> GoldRank | None:
        """Where the best of the `gold` slots stands. None if the search proposed none of them."""
        golden = np.flatnonzero(np.isin(self.slots, gold))
        if not len(golden):
            return None
        self._rescore(golden)
        best = golden[self._scores[golden].argmax()]
        bar, shift = self._scores[best], self._errors(self._known)[0]
        # Errors grow with the score, so they are judged from the candidates around the gold word.
        around = np.zeros(len(self.slots), bool)
        batch = least(np.abs(self._estimates + shift - bar), self._first_batch)
        while len(batch):
            self._rescore(batch)
            around[batch] = True
            shift, doubt = self._errors(around)
            gaps = self._estimates + shift - bar
            rivals = np.flatnonzero((np.abs(gaps) <= doubt) & ~self._known)
            if np.count_nonzero(gaps > doubt) >= EXACT_RANKS:
                break
            batch = rivals[least(np.abs(gaps[rivals]), int(around.sum()))]
        gaps[self._known] = self._scores[self._known] - bar
        tied = np.abs(gaps) <= TIE
        counts = (int((gaps > TIE).sum()), int(tied.sum()), int(tied[golden].sum()))
        return GoldRank(int(self.slots[best]), *counts, estimated=len(rivals) > 0)

    def _rescore(self, positions: Ints) -> None:
        positions = positions[~self._known[positions]]
        if len(positions):
            self._scores[positions] = self.exact(self.slots[positions])
            self._known[positions] = True

    def _errors(self, among: Mask) -> tuple[float, float]:
        """What to add to an estimate, and how far off it may still be."""
        errors = self._scores[among] - self._estimates[among]
        # NumPy's own mean and deviation take longer to call than this takes to run.
        shift = float(errors.sum()) / len(errors)
        errors -= shift
        return shift, DEVIATIONS * math.sqrt((errors * errors).sum() / len(errors)) + TIE
