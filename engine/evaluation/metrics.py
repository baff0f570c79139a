"""One word's rank and metrics, under a rule for ties."""

import numpy as np

from engine.evaluation.protocol import Ties

CUTOFFS = (1, 5, 10, 20)


def rank_and_metrics(
    better: int, tied: int, tied_gold: int, ties: Ties
) -> tuple[float, list[float]]:
    """The first gold word's rank; its reciprocal, and whether it is within each cut-off.

    Under `Ties.EXPECTED` each is a mean over every order of the tied words.
    """
    passed = np.arange(tied - tied_gold + 1)
    # The chance that the next place is gold, given that none before it was.
    hazard = tied_gold / (tied - passed)
    chances = hazard * np.append(1, np.cumprod(1 - hazard[:-1]))
    if ties != Ties.EXPECTED:
        chances = 1.0 * (passed == passed[0 if ties == Ties.BEST else -1])
    ranks = better + 1 + passed
    within = [min(1.0, float(chances[ranks <= cutoff].sum())) for cutoff in CUTOFFS]
    return float((chances * ranks).sum()), [float((chances / ranks).sum()), *within]
