"""Adam (Kingma and Ba 2015), for models too small to be worth importing torch."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Parameters = Sequence[NDArray[Any]]


def minimise(
    parameters: Parameters, gradients: Callable[[], Parameters], steps: int, rate: float
) -> None:
    """Change `parameters` in place. The rate falls to nothing, so that they settle."""
    means, squares = ([np.zeros_like(each) for each in parameters] for _ in range(2))
    for step in range(1, steps + 1):
        size = rate * (1 - step / (steps + 1)) * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
        for values, slope, mean, square in zip(
            parameters, gradients(), means, squares, strict=True
        ):
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope * slope - square)
            np.subtract(values, size * mean / (np.sqrt(square) + 1e-8), out=values)
