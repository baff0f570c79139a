"""What a search hands on: one word's candidates, ready to be put in their final order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from engine.arrays import Floats, Ints
from engine.options import Search
from engine.search.rescore import Rescorer


@dataclass(eq=False)
class Shortlist:
    """`words` holds the target's words by slot, and then any candidates that have no images.

    `temperature` suits a softmax over the scores, and `likeness` breaks ties. `avgmaxes` holds
    the raw AvgMax of any slots for which the search has it at hand.
    """

    words: Sequence[str]
    rescorer: Rescorer
    temperature: Callable[[], float]
    search: Search = Search.SCAN
    likeness: Callable[[Ints], Floats] = lambda slots: np.zeros(len(slots), np.float32)
    avgmaxes: dict[int, float] = field(default_factory=dict)

    def best(self, k: int) -> tuple[Ints, Floats]:
        """The best `k` slots in order, and their scores."""
        slots, scores = self.rescorer.best(k)
        words = [self.words[slot] for slot in slots.tolist()]
        keys = list(zip((-scores).tolist(), (-self.likeness(slots)).tolist(), words, strict=True))
        order = sorted(range(len(slots)), key=keys.__getitem__)[:k]
        return slots[order], scores[order]
