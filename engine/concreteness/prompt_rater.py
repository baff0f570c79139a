"""The untrained estimate: do a word's pictures match concrete prompts or abstract ones?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Doubles, Floats, Ints
from engine.concreteness.rater import ratings_from_shares, word_sizes

_BLOCK_ROWS = 1024


class _Scale(NamedTuple):
    """The softmax's sharpness, and the concrete shares that earn the two extreme ratings."""

    sharpness: float = 2
    lowest: float = 0
    highest: float = 1


# By the number of prompts: an index that stored release 0.2's keeps the ratings that they gave.
_EARLIER_SCALES = {48: _Scale(1, 0.2, 0.75)}


class PromptRater:
    """Rates a word by the weight that its images put on the concrete prompts.

    `prompt_vectors` has a row for each of `PROMPTS`: concrete ones in its first half, abstract ones
    in its second. Nothing else is assumed, so a stored array outlives changes to `PROMPTS`.
    """

    source = "prompts"

    def __init__(self, prompt_vectors: Floats) -> None:
        # Doubles, so that a row's place in a block cannot tip a rating's second decimal.
        self._prompts = np.asarray(prompt_vectors, np.float64)
        if self._prompts.ndim != 2 or len(self._prompts) == 0 or len(self._prompts) % 2:
            raise ValueError("prompt vectors must be a matrix with an even number of rows")
        self._scale = _EARLIER_SCALES.get(len(self._prompts), _Scale())

    def rate(self, vectors: Floats, offsets: Ints, words: Sequence[str] = ()) -> Doubles:
        sizes = word_sizes(offsets)
        rows = vectors[offsets[0] : offsets[-1]]
        shares = np.empty(len(rows))
        for start in range(0, len(rows), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            shares[block] = self._concrete_shares(rows[block])
        word_shares = np.add.reduceat(shares, offsets[:-1] - offsets[0]) / sizes
        _, lowest, highest = self._scale
        return ratings_from_shares((word_shares - lowest) / (highest - lowest))

    def _concrete_shares(self, rows: Floats) -> Doubles:
        cosines = rows.astype(np.float64) @ self._prompts.T
        # Standardising each image's cosines spares a temperature for each model.
        cosines -= cosines.mean(axis=1, keepdims=True)
        cosines *= self._scale.sharpness / np.maximum(cosines.std(axis=1, keepdims=True), 1e-9)
        weights = np.exp(cosines)
        shares: Doubles = weights[:, : len(self._prompts) // 2].sum(axis=1) / weights.sum(axis=1)
        return shares
