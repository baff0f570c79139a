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

PRODUCTS_PER_BLOCK = 1 << 22


def unit_rows(vectors: ArrayLike) -> Floats:
    """Rows scaled to length one. They must be finite. A zero row stays zero."""
    rows = np.asarray(vectors)
    # Dividing by the largest entry first keeps the squares from overflowing or vanishing.
    peaks = np.abs(rows).max(axis=1, keepdims=True)
    scaled: Floats = (rows / np.where(peaks, peaks, 1)).astype(np.float32, copy=False)
    scaled /= np.sqrt(np.einsum("ij,ij->i", scaled, scaled)).clip(min=1)[:, None]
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
    given = np.asarray(sizes, np.int64)
    offsets = np.zeros(len(given) + 1, np.int64)
    given.cumsum(out=offsets[1:])
    return offsets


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


def least(values: Floats | Doubles, count: int) -> Ints:
    """The positions of the `count` lowest values, in no order."""
    return np.argpartition(values, count)[:count] if count < len(values) else np.arange(len(values))


def mean_of_highest(table: Floats, count: int) -> Floats:
    """The mean of each row's `count` highest values."""
    count = min(count, table.shape[1])
    means: Floats = np.partition(table, -count)[:, -count:].mean(axis=1)
    return means


def mean_of_nearest(rows: Floats, others: Floats, count: int) -> Floats:
    """Each row's mean product with the `count` others that are nearest it: CSLS's hubness."""
    step = max(1, PRODUCTS_PER_BLOCK // len(others))
    blocks = (rows[start : start + step] @ others.T for start in range(0, len(rows), step))
    return np.concatenate([mean_of_highest(block, count) for block in blocks])


def standardised(scores: Floats, usual: Floats) -> Floats:
    """In standard deviations above the mean of `usual`. If those are all alike, in plain units."""
    deviation = usual.std()
    result: Floats = (scores - usual.mean()) / (deviation if deviation > 1e-6 else np.float32(1))
    return result
