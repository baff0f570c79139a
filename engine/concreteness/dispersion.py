"""The baseline: a word is concrete if its pictures resemble each other."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from engine.arrays import Doubles, Floats, Ints
from engine.concreteness.rater import ratings_from_shares, word_sizes


class DispersionRater:
    """Rates by the mean cosine between a word's images: 0 or less gives 1, and 1 gives 5.

    A word with one image has no pairs, and gets the midpoint.
    """

    source = "dispersion"

    def rate(self, vectors: Floats, offsets: Ints, words: Sequence[str] = ()) -> Doubles:
        sizes = word_sizes(offsets)
        mean_cosines = np.full(len(sizes), 0.5)
        for word, (start, end) in enumerate(pairwise(offsets.tolist())):
            if (size := end - start) > 1:
                # The squared sum holds every pair's cosine twice, and a one for each row.
                total = vectors[start:end].sum(axis=0, dtype=np.float64)
                mean_cosines[word] = (total @ total - size) / (size * (size - 1))
        return ratings_from_shares(mean_cosines)
