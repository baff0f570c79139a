"""Array types and the two array idioms used throughout: unit rows, and ragged sets."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]
Halves = NDArray[np.float16]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int64]
Bytes = NDArray[np.uint8]
Mask = NDArray[np.bool_]
PointIds = NDArray[np.uint64]


def unit_rows(vectors: ArrayLike) -> Floats:
    """Rows scaled to length one. They must be finite and not zero."""
    rows = np.asarray(vectors)
    # Dividing by the largest entry first keeps the squares from overflowing or vanishing.
    scaled: Floats = (rows / np.abs(rows).max(axis=1, keepdims=True)).astype(np.float32, copy=False)
    scaled /= np.sqrt(np.einsum("ij,ij->i", scaled, scaled))[:, None]
    return scaled


def offsets_of(sizes: ArrayLike) -> Ints:
    """Boundaries of consecutive sets: set `i` is `rows[offsets[i]:offsets[i + 1]]`."""
    return np.concatenate(([0], np.cumsum(sizes, dtype=np.int64)))
