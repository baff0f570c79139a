"""Builds or searches with one engine, in a process of its own: `VERB ENGINE FOLDER EXCHANGE`.

The task is read from the exchange file, and a search's trials replace it.
"""

import ctypes
import pickle
import sys
import time
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psutil
import pyarrow as pa

from benchmarks.peers.engines import CORES, ENGINES, Engine
from benchmarks.peers.task import Task, Trial


def trial(engine: Engine, task: Task, name: str, setting: dict[str, Any]) -> Trial:
    """Queries go one at a time until the time is up, and as many of the next go in a batch."""
    found: dict[int, list[str]] = {}

    def seconds(numbers: list[int]) -> float:
        queries, started = [task.queries[at] for at in numbers], time.perf_counter()
        found.update(zip(numbers, engine.search(queries, **setting), strict=True))
        return time.perf_counter() - started

    count, times = len(task.queries), []
    seconds([count - 1])  # This warms it up.
    while len(times) < count and sum(times) < task.seconds:
        times.append(seconds([len(times)]))
    size = min(count, CORES * -(-len(times) // CORES))
    batch = seconds([(len(times) + at) % count for at in range(size)])
    return Trial(name, 1000 * sum(times) / len(times), 1000 * batch / size, found, resident_bytes())


def resident_bytes() -> int:
    """With mapped files, and without what loading has freed."""
    pa.default_memory_pool().release_unused()
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)
    return psutil.Process().memory_info().rss


def main(verb: str, engine: Engine, folder: Path, exchange: Path) -> None:
    task = pickle.loads(exchange.read_bytes())
    if verb == "build":
        engine.build(task, folder)
        return
    sweep = engine.open(task, folder)
    time.sleep(0.5)  # BLAS threads spin for a while after their last product.
    # Untimed, so that an engine which maps its files has them in memory as the others do.
    for name in engine.warmed or list(sweep)[:1]:
        trial(engine, task, name, sweep[name])
    trials = [trial(engine, task, *each) for each in sweep.items()]
    exchange.write_bytes(pickle.dumps((version(engine.package), trials)))


if __name__ == "__main__":
    main(sys.argv[1], ENGINES[sys.argv[2]], *map(Path, sys.argv[3:]))
