"""Small matrix products for the lookup path.

BLAS would leave its threads spinning on the cores that Qdrant and the AvgMax kernel need next, and
its rounding would depend on which other rows were in the product.
"""

from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.kernels.jit import inlined, kernel
from engine.kernels.threads import in_parallel

# Fetching a value from memory costs about as much as this many multiplications.
LOAD_STEPS = 8
Array = TypeVar("Array", bound=NDArray[Any])


def products(left: Floats, right: Floats, rows: Ints | None = None) -> Floats:
    """`left[rows] @ right.T`, without copying the rows."""
    chosen = np.arange(len(left)) if rows is None else rows
    left, right = read_only(left), read_only(right)
    result = np.empty((len(chosen), len(right)), np.float32)
    steps = np.arange(1, len(chosen) + 1) * (right.size + LOAD_STEPS * left.shape[1])
    in_parallel(lambda part: _products(left, right, chosen[part], result[part]), steps)
    return result


def read_only(array: Array) -> Array:
    """Maps and memory as one array type, which Numba then compiles for only once."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return cast(Array, view)


@inlined
def dot(left: Floats, right: Floats) -> np.float32:
    total = np.float32(0)
    for column in range(len(left)):
        total += left[column] * right[column]
    return total


@kernel
def _products(left: Floats, right: Floats, rows: Ints, result: Floats) -> None:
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
