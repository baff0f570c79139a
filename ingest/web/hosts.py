"""Taking turns: how many requests run at once, overall and for each host."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from protego import Protego

from ingest.web.errors import FetchError

HOSTS_REMEMBERED = 10_000
LONGEST_WAIT_SECONDS = 120


@dataclass
class Host:
    turns: asyncio.Semaphore
    not_before: float = 0
    # By origin and trust: what robots.txt says, or why it could not be read, and when that was.
    robots: dict[tuple[str, bool], tuple[Protego | FetchError, float]] = field(default_factory=dict)
    reading_robots: asyncio.Lock = field(default_factory=asyncio.Lock)

    def pause(self, seconds: float) -> None:
        self.not_before = max(self.not_before, time.monotonic() + seconds)


class Hosts:
    def __init__(self, overall: int, per_host: int) -> None:
        self._overall, self._per_host = asyncio.Semaphore(overall), per_host
        self._hosts: OrderedDict[str, Host] = OrderedDict()

    def named(self, name: str) -> Host:
        if name not in self._hosts:
            self._hosts[name] = Host(asyncio.Semaphore(self._per_host))
            if len(self._hosts) > HOSTS_REMEMBERED:
                self._hosts.popitem(last=False)
        self._hosts.move_to_end(name)
        return self._hosts[name]

    @asynccontextmanager
    async def turn(self, host: Host, gap: float = 0) -> AsyncIterator[None]:
        """Wait for a turn at the host, and keep the next one `gap` seconds behind it."""
        async with host.turns:
            while (wait := host.not_before - time.monotonic()) > 0:
                if wait > LONGEST_WAIT_SECONDS:
                    raise FetchError("the host asked for a long pause", retryable=True)
                await asyncio.sleep(wait)
            host.pause(gap)
            async with self._overall:
                yield
