"""How well a trained model ranks the gold translations."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Doubles, Ints
from engine.evaluation.metrics import CUTOFFS, rank_and_metrics
from engine.evaluation.protocol import Ties
from engine.results.training import TopAccuracy
from engine.search.rescore import Rescorer


def judged(rescorer: Rescorer, gold: Ints) -> Doubles:
    """Reciprocal rank, top-1 and top-10."""
    if (rank := rescorer.gold_rank(gold)) is None:
        return np.zeros(3)
    reciprocal, *within = rank_and_metrics(rank.better, rank.tied, rank.tied_gold, Ties.EXPECTED)[1]
    return np.array([reciprocal, within[CUTOFFS.index(1)], within[CUTOFFS.index(10)]])


def top_accuracy(words: Sequence[Doubles]) -> TopAccuracy:
    """The mean of what `judged` gave."""
    return TopAccuracy(len(words), *np.mean(words, axis=0)[1:].tolist())
