"""A contest's best words in their final order, with everything that is shown about them."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.search.ranker import Contest

# Confidence is a word's share of a softmax over this many of the best, whatever `k` is.
RIVALS = 10


@dataclass(frozen=True)
class Ranked:
    slot: int
    score: float
    confidence: float


def in_order(contest: Contest, k: int) -> tuple[Ints, Floats]:
    """The best `k` slots and scores. A tie goes to the word more alike on the whole."""
    query, (slots, scores) = contest.query, contest.rescorer.best(k)
    words = [query.words[slot] for slot in slots.tolist()]
    keys = list(zip((-scores).tolist(), (-query.likeness(slots)).tolist(), words, strict=True))
    order = sorted(range(len(slots)), key=keys.__getitem__)[:k]
    return slots[order], scores[order]


def ranking(contest: Contest, k: int) -> list[Ranked]:
    slots, scores = in_order(contest, max(k, RIVALS))
    if not len(slots):
        return []
    weights = np.exp((scores - scores[0]) / max(contest.query.temperature, 1e-6), dtype=np.float64)
    shares = weights / weights[:RIVALS].sum()
    return list(map(Ranked, slots[:k].tolist(), scores.tolist(), shares.tolist()))
