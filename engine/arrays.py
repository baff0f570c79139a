"""Array types, and the idioms used throughout: unit rows, ragged sets and samples."""

from collections.abc import Iterator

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


def to_halves(units: Floats) -> Halves:
    """Unit rows in float16, rounded so that they stay unit.

    A few of CLIP's coordinates are large in every image, and rounding them would shift every
    cosine. Stretching the small ones to make up the length cancels most of that.
    """
    large = np.abs(units) > 0.125
    rounded = np.where(large, units, 0).astype(np.float16).astype(np.float32)
    small = np.where(large, 0, units)
    has, needs = np.einsum("ij,ij->i", small, small), 1 - np.einsum("ij,ij->i", rounded, rounded)
    # Where the small ones are a minor part, stretching them would do more harm than good.
    stretch = np.sqrt(np.divide(needs, has, out=np.ones_like(has), where=has > 0.4))
    halves: Halves = (rounded + small * stretch[:, None]).astype(np.float16)
    return halves


def offsets_of(sizes: ArrayLike) -> Ints:
    """Boundaries of consecutive sets: set `i` is `rows[offsets[i]:offsets[i + 1]]`."""
    return np.concatenate(([0], np.cumsum(sizes, dtype=np.int64)))


def ranges(starts: Ints, stops: Ints) -> Ints:
    """Every row number from each start up to its stop, in order."""
    offsets = offsets_of(stops - starts)
    return np.repeat(starts - offsets[:-1], stops - starts) + np.arange(offsets[-1])


def runs(sizes: Ints, rows: int) -> Iterator[slice]:
    """Consecutive runs of sets, each with at most `rows` rows unless one set alone has more."""
    offsets, start = offsets_of(sizes), 0
    while start < len(sizes):
        stop = max(start + 1, int(np.searchsorted(offsets, offsets[start] + rows, "right")) - 1)
        yield slice(start, stop)
        start = stop


def spread(count: int, most: int) -> Ints:
    """At most `most` numbers below `count`: a sample that is the same every time, in order."""
    return np.sort(np.random.default_rng(0).choice(count, min(count, most), replace=False))


def least(values: Floats, count: int) -> Ints:
    """The positions of the `count` lowest values, in no order."""
    return np.argpartition(values, count)[:count] if count < len(values) else np.arange(len(values))


def standardised(scores: Floats, usual: Floats) -> Floats:
    """In standard deviations above the mean of `usual`. If those are all alike, in plain units."""
    deviation = usual.std()
    result: Floats = (scores - usual.mean()) / (deviation if deviation > 1e-6 else np.float32(1))
    return result
