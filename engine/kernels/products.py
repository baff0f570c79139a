"""Small matrix products for the lookup path.

BLAS would leave its threads spinning on the cores that Qdrant and the AvgMax kernel need next, and
its rounding would depend on which other rows were in the product.
"""

from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.kernels.threads import in_parallel

# Fetching a value from memory costs about as much as this many multiplications.
LOAD_STEPS = 8
Array = TypeVar("Array", bound=NDArray[Any])


def products(left: Floats, right: Floats, rows: Ints | None = None) -> Floats:
    """`left[rows] @ right.T`, without copying the rows."""
    from engine.kernels.small_loops import multiply

    chosen = np.arange(len(left)) if rows is None else rows
    left, right = read_only(left), read_only(right)
    result = np.empty((len(chosen), len(right)), np.float32)
    steps = np.arange(1, len(chosen) + 1) * (right.size + LOAD_STEPS * left.shape[1])
    in_parallel(lambda part: multiply(left, right, chosen[part], result[part]), steps)
    return result


def read_only(array: Array) -> Array:
    """Maps and memory as one array type, which Numba then compiles for only once."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return cast(Array, view)
