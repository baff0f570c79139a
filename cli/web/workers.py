"""The threads that call the index, so that the event loop never waits for it."""

import asyncio
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from enum import Enum, auto
from typing import TypeVar

from cli.web.errors import Refusal
from cli.web.messages import Activity

Result = TypeVar("Result")


class Lane(Enum):
    """Each has threads of its own, so a slow kind of work holds up no other kind."""

    QUICK = auto()
    SEARCH = auto()
    MODEL = auto()
    BULK = auto()
    # Whatever takes the index's write lock, which two threads would refuse each other.
    WRITE = auto()


_THREADS = {
    Lane.QUICK: 4,
    Lane.SEARCH: min(8, max(4, os.cpu_count() or 1)),
    Lane.MODEL: 1,
    Lane.BULK: 1,
    Lane.WRITE: 1,
}


class Workers:
    def __init__(self) -> None:
        self._pools = {
            lane: ThreadPoolExecutor(count, f"pictolex-{lane.name.lower()}")
            for lane, count in _THREADS.items()
        }
        self._activities: dict[int, Activity] = {}
        self._stopping = False

    @property
    def activity(self) -> Activity | None:
        return next(iter(self._activities.copy().values()), None)

    async def run(self, lane: Lane, work: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._pools[lane], self._do, work)

    def progress(self, stage: str, done: int, total: int | None) -> None:
        """For the index to report to. It also ends a long job when the server stops."""
        if self._stopping:
            raise Refusal(503, "stopping", "The server is stopping.")
        self._activities[threading.get_ident()] = Activity(stage, done, total)

    def interrupt(self) -> None:
        self._stopping = True

    def close(self) -> None:
        for pool in self._pools.values():
            pool.shutdown(cancel_futures=True)

    def _do(self, work: Callable[[], Result]) -> Result:
        try:
            return work()
        finally:
            self._activities.pop(threading.get_ident(), None)
