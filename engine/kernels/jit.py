"""Numba's decorators, with this project's settings and with types."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numba.extending

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compiled once for each machine, free of the GIL, and allowed to reorder its sums."""
    compiled = numba.njit(function, nogil=True, cache=True, fastmath={"reassoc", "contract"})
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    return cast(Function, numba.njit(function, inline="always"))


def intrinsic(function: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], numba.extending.intrinsic(function))
