"""What every rater offers, and the scale they share."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from engine.arrays import Doubles, Floats, Ints

LOWEST_RATING = 1.0
HIGHEST_RATING = 5.0


class Rater(Protocol):
    @property
    def source(self) -> str:
        """A short label for the method, shown beside its ratings."""

    def rate(self, vectors: Floats, offsets: Ints, words: Sequence[str] = ()) -> Doubles:
        """One rating for each word, whose unit rows are `vectors[offsets[i]:offsets[i + 1]]`.

        Every word needs at least one row. A rating depends on that word alone.
        """


def ratings_from_shares(shares: Doubles) -> Doubles:
    """Map 0 to the lowest rating and 1 to the highest, to two decimals."""
    return np.interp(shares, (0, 1), (LOWEST_RATING, HIGHEST_RATING)).round(2)


def word_sizes(offsets: Ints) -> Ints:
    sizes = np.diff(offsets)
    if (sizes < 1).any():
        raise ValueError("a word without images cannot be rated")
    return sizes
