"""Accuracy with ties counted at their expectation under a random order."""

import numpy as np

from engine.arrays import Doubles

CUTOFFS = (1, 5, 10, 20)


def expected_metrics(better: int, tied: int, tied_gold: int) -> Doubles:
    """The reciprocal rank of the first gold word, then its chance of being within each cut-off."""
    passed = np.arange(tied - tied_gold + 1)
    # The chance that the next place is gold, given that none before it was.
    hazard = tied_gold / (tied - passed)
    chances = hazard * np.append(1, np.cumprod(1 - hazard[:-1]))
    ranks = better + 1 + passed
    within = [min(1.0, chances[ranks <= cutoff].sum()) for cutoff in CUTOFFS]
    return np.array([(chances / ranks).sum(), *within])
