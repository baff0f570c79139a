"""Searching with no pack: Qdrant's hits propose words, and the server scores them exactly.

What is known of every word here is regressed on the scores so far, to choose the next to score.
"""

import numpy as np

from engine.arrays import Floats, Ints, least
from engine.search.neighbours import Nearest, all_hits
from engine.search.query import Query

WORDS_PER_ROUND, MOST_ROUNDS = 256, 8
# A word is scored if it is within this many deviations of the regression's errors of mattering.
DEVIATIONS = 4.0


def score_promising(
    nearest: Nearest, query: Query, candidates: Ints, k: int
) -> tuple[Ints, Floats]:
    """Slots that should include the best `k`, and their exact scores."""
    count = max(WORDS_PER_ROUND, 4 * k)
    if len(candidates) <= count:
        return candidates, query.exact(candidates) if len(candidates) else np.empty(0, np.float32)
    clues, scores = _clues(nearest, query)[candidates], np.zeros(len(candidates), np.float32)
    known = np.zeros(len(candidates), bool)
    batch = np.unique([least(-clue, count // 3) for clue in clues.T[:3]])
    for _ in range(MOST_ROUNDS):
        scores[batch], known[batch] = query.exact(candidates[batch]), True
        guesses = clues @ np.linalg.lstsq(clues[known], scores[known])[0]
        doubt = DEVIATIONS * (scores - guesses)[known].std()
        rivals = np.flatnonzero(~known & (guesses + doubt >= np.sort(scores[known])[-k]))
        if not len(batch := rivals[least(-guesses[rivals], count)]):
            break
    return candidates[known], scores[known]


def _clues(nearest: Nearest, query: Query) -> Floats:
    """A row for each slot. The first three columns each find good words on their own."""
    pack, slots = query.catalogue, np.arange(len(query.catalogue.live))
    images, words, scores = all_hits(nearest, query)
    floors = np.full(len(query.probes), scores.max(initial=0))
    np.minimum.at(floors, images, scores)
    # An image's hits come best first.
    first = np.unique(images * len(slots) + words, return_index=True)[1]
    gains = np.bincount(words[first], (scores - floors[images])[first], len(slots))
    votes = np.bincount(words[first], minlength=len(slots))
    best = np.full(len(slots), scores.min(initial=1))
    np.maximum.at(best, words, scores)

    likeness = query.likeness(slots)
    others = query.other_terms(likeness, slots)
    columns = gains, best, likeness + others, others, votes, np.sqrt(votes), pack.reach, slots >= 0
    return np.column_stack(columns).astype(np.float32)
