"""The untrained estimate: do a word's pictures match concrete prompts or abstract ones?"""

import numpy as np

from engine.arrays import Doubles, Floats, Ints
from engine.concreteness.rater import ratings_from_shares, word_sizes


class PromptRater:
    """`prompt_vectors` holds concrete prompts in its first half, abstract ones in its second."""

    source = "prompts"

    def __init__(self, prompt_vectors: Floats) -> None:
        self._prompts = np.asarray(prompt_vectors, np.float64)

    def rate(self, vectors: Floats, offsets: Ints) -> Doubles:
        sizes = word_sizes(offsets)
        weights = np.exp(100 * vectors[: offsets[-1]] @ self._prompts.T)
        shares = weights[:, : len(self._prompts) // 2].sum(axis=1) / weights.sum(axis=1)
        return ratings_from_shares(np.add.reduceat(shares, offsets[:-1]) / sizes)
