"""Sharing a kernel's work among cores. Unlike Numba's own threads, these are re-entrant."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise

import numpy as np
from numba.core import config

from engine.arrays import Ints

# Below this many steps, waking a thread costs more than it saves.
STEPS_PER_THREAD = 4_000_000


def in_parallel(work: Callable[[slice], None], steps: Ints) -> None:
    """Call `work` on slices of equal cost, given the running total of the items' steps."""
    threads = min(config.NUMBA_NUM_THREADS, int(steps[-1]) // STEPS_PER_THREAD) if len(steps) else 0
    if threads < 2:
        work(slice(None))
        return
    cuts = np.searchsorted(steps, steps[-1] * np.arange(1, threads) // threads).tolist()
    first, *rest = (slice(*ends) for ends in pairwise([0, *cuts, len(steps)]))
    others = [_pool(os.getpid()).submit(work, part) for part in rest]
    work(first)
    for other in others:
        other.result()


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool a process, since threads do not survive a fork."""
    return ThreadPoolExecutor(config.NUMBA_NUM_THREADS, "pictolex-kernel")
