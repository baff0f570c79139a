"""Sharing a kernel's work among cores. Unlike Numba's own threads, these are re-entrant."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import islice, pairwise
from typing import TypeVar

import numpy as np

from engine.arrays import Ints

# Below this many steps, waking a thread costs more than it saves.
STEPS_PER_THREAD = 16_000_000
ITEMS_PER_CHUNK, CHUNKS_AT_ONCE = 32, 2
Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(work: Callable[[slice], None], steps: Ints) -> None:
    """Call `work` on slices of equal cost, given the running total of the items' steps."""
    threads = min(_cores(), int(steps[-1]) // STEPS_PER_THREAD) if len(steps) else 0
    if threads < 2:
        work(slice(None))
        return
    cuts = np.searchsorted(steps, steps[-1] * np.arange(1, threads) // threads).tolist()
    first, *rest = (slice(*ends) for ends in pairwise([0, *cuts, len(steps)]))
    others = [_pool(os.getpid()).submit(work, part) for part in rest]
    work(first)
    for other in others:
        other.result()


def overlapped(
    work: Callable[[list[Item]], Iterable[Result]], items: Iterable[Item]
) -> Iterator[Result]:
    """`work` on chunks of the items, in order. One chunk's Python runs during another's kernels."""
    remaining = iter(items)
    chunks = iter(lambda: list(islice(remaining, ITEMS_PER_CHUNK)), [])
    first = next(chunks, [])
    if len(first) < ITEMS_PER_CHUNK:
        yield from work(first)
        return
    pool = ThreadPoolExecutor(min(CHUNKS_AT_ONCE, _cores()), "pictolex-bulk")
    try:
        running = deque([pool.submit(lambda: list(work(first)))])
        for chunk in chunks:
            running.append(pool.submit(lambda own: list(work(own)), chunk))
            if len(running) > CHUNKS_AT_ONCE:
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@cache
def _cores() -> int:
    from numba.core import config

    return int(config.NUMBA_NUM_THREADS)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool a process, since threads do not survive a fork."""
    return ThreadPoolExecutor(_cores(), "pictolex-kernel")
