"""Small matrix products for the lookup path.

BLAS would leave its threads spinning on the cores that Qdrant and the AvgMax kernel need next.
"""

import numpy as np

from engine.arrays import Floats
from engine.kernels.jit import inlined, kernel


@inlined
def dot(left: Floats, right: Floats) -> np.float32:
    total = np.float32(0)
    for column in range(len(left)):
        total += left[column] * right[column]
    return total


@kernel
def products(left: Floats, right: Floats) -> Floats:
    """`left @ right.T`."""
    result = np.empty((len(left), len(right)), np.float32)
    for row in range(len(left)):
        for other in range(len(right)):
            result[row, other] = dot(left[row], right[other])
    return result
