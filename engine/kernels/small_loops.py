"""The Numba loops behind small matrix products and the fill."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.kernels.jit import inlined, kernel


@inlined
def _dot(left: Floats, right: Floats) -> np.float32:
    total = np.float32(0)
    for column in range(len(left)):
        total += left[column] * right[column]
    return total


@kernel
def multiply(left: Floats, right: Floats, rows: Ints, result: Floats) -> None:
    # Four rows by two reuse each load. At an edge, the last row stands in for missing ones.
    last_row, last_other = len(rows) - 1, len(right) - 1
    for a in range(0, len(rows), 4):
        b, c, d = min(a + 1, last_row), min(a + 2, last_row), min(a + 3, last_row)
        row_a, row_b, row_c, row_d = rows[a], rows[b], rows[c], rows[d]
        for x in range(0, len(right), 2):
            y = min(x + 1, last_other)
            ax = bx = cx = dx = ay = by = cy = dy = np.float32(0)
            for column in range(left.shape[1]):
                ax += left[row_a, column] * right[x, column]
                bx += left[row_b, column] * right[x, column]
                cx += left[row_c, column] * right[x, column]
                dx += left[row_d, column] * right[x, column]
                ay += left[row_a, column] * right[y, column]
                by += left[row_b, column] * right[y, column]
                cy += left[row_c, column] * right[y, column]
                dy += left[row_d, column] * right[y, column]
            result[a, x], result[b, x], result[c, x], result[d, x] = ax, bx, cx, dx
            result[a, y], result[b, y], result[c, y], result[d, y] = ay, by, cy, dy


@kernel
def add_hits(
    estimates: Floats,
    images: Ints,
    slots: Ints,
    scores: Floats,
    sloped: Floats,
    offsets: Floats,
    centroids: Floats,
    priors: Floats,
    weight: float,
) -> None:
    """Add what an image's best hit in a word has over the fill."""
    last_seen_by = np.full(len(estimates), -1)
    for hit in range(len(slots)):
        image, slot = images[hit], slots[hit]
        if last_seen_by[slot] != image:
            last_seen_by[slot] = image
            fill = _dot(sloped[image], centroids[slot]) + priors[slot] + offsets[image]
            estimates[slot] += weight * max(0.0, scores[hit] - fill) / len(offsets)
