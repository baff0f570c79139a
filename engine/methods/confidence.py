"""A shortlist's best words, with how sure each is."""

from dataclasses import dataclass

import numpy as np

from engine.search.shortlist import Shortlist

# Confidence is a word's share of a softmax over this many of the best, whatever `k` is.
RIVALS = 10


@dataclass(frozen=True)
class Ranked:
    slot: int
    score: float
    confidence: float


def ranking(shortlist: Shortlist, k: int) -> list[Ranked]:
    slots, scores = shortlist.best(max(k, RIVALS))
    if not len(slots):
        return []
    weights = np.exp((scores - scores[0]) / max(shortlist.temperature(), 1e-6), dtype=np.float64)
    shares = weights / weights[:RIVALS].sum()
    return list(map(Ranked, slots[:k].tolist(), scores.tolist(), shares.tolist()))
