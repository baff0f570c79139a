"""Lookups over HTTP against those in process, and the server under many clients at once.

INDEX must exist, and no other process may be searching it: Qdrant would be denied to one side.
"""

import argparse
import asyncio
import json
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import aiohttp
import numpy as np
import psutil

from benchmarks.measure import ENGINE, machine, private_bytes
from cli.fields import fields_of
from engine import Index
from engine.arrays import spread

ROUNDS, SECONDS_BETWEEN_SAMPLES = 3, 0.25
Answers = dict[str, Any]


def in_process(place: str, source: str, count: int) -> tuple[list[float], Answers]:
    """Mean milliseconds a word at its best round, without and with evidence; and the answers."""
    with Index(place) as index:
        vocabulary = index.words(source)
        words = [vocabulary[at] for at in spread(len(vocabulary), count)]
        # Both sides then read the stored calibration, and neither pays for fitting it.
        index.translate(words[0], source)
        index.close()
        answers = {word: fields_of(index.translate(word, source)) for word in words}
        seconds = np.empty((2, ROUNDS, len(words)))
        for explained, turn, at in np.ndindex(seconds.shape):
            started = time.perf_counter()
            lookup = index.translate(words[at], source)
            if explained:
                index.explain(lookup)
            seconds[explained, turn, at] = time.perf_counter() - started
    return list(1000 * seconds.min(axis=1).mean(axis=1)), answers


@contextmanager
def serving(place: str) -> Iterator[tuple[str, psutil.Process]]:
    command = [*ENGINE, "serve", "--index", place, "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            yield json.loads(server.stdout.readline())["url"], psutil.Process(server.pid)
        finally:
            server.terminate()


async def timed(session: aiohttp.ClientSession, path: str, **query: str) -> tuple[float, Any]:
    started = time.perf_counter()
    async with session.get(f"/api/{path}", params=query, raise_for_status=True) as response:
        reply = await response.json()
    return time.perf_counter() - started, reply


async def over_http(url: str, source: str, answers: Answers, **options: str) -> float:
    async with aiohttp.ClientSession(url) as session:
        seconds = [
            [
                (await timed(session, "translate", word=word, **{"from": source}, **options))[0]
                for word in answers
            ]
            for _ in range(1 + ROUNDS)
        ]
    return float(1000 * np.min(seconds[1:], axis=0).mean())


async def under_load(
    url: str, server: psutil.Process, source: str, answers: Answers, clients: int, seconds: float
) -> None:
    outcomes: Counter[str] = Counter()
    waits, checks, memory = [], [], []
    words, end = cycle(answers), time.monotonic() + seconds

    async def client() -> None:
        async with aiohttp.ClientSession(url) as session:
            while time.monotonic() < end:
                word = next(words)
                try:
                    wait, reply = await timed(session, "translate", word=word, **{"from": source})
                except (aiohttp.ClientError, TimeoutError):
                    outcomes["errors"] += 1
                    continue
                waits.append(wait)
                outcomes["equal" if reply == answers[word] else "different"] += 1

    async def watcher() -> None:
        async with aiohttp.ClientSession(url) as session:
            while time.monotonic() < end:
                checks.append((await timed(session, "health"))[0])
                memory.append(private_bytes(server))
                await asyncio.sleep(SECONDS_BETWEEN_SAMPLES)

    await asyncio.gather(watcher(), *(client() for _ in range(clients)))
    counts = ", ".join(f"{outcomes[kind]:,} {kind}" for kind in ("equal", "different", "errors"))
    quarters = ", ".join(f"{part.max() / 1e6:.0f}" for part in np.array_split(memory, 4))
    print(f"{clients} clients for {seconds:.0f} s: {counts}; {len(waits) / seconds:.0f} a second")
    for name, times in (("Lookup", waits), ("Health", checks)):
        print(f"{name}, ms: median {1000 * np.median(times):.0f}, worst {1000 * max(times):.0f}")
    print(f"Peak private MB in each quarter: {quarters}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", metavar="INDEX")
    parser.add_argument("--from", dest="source", default="qaa")
    parser.add_argument("--queries", type=int, default=30)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60, help="0 skips the load")
    arguments = parser.parse_args()
    place, source = arguments.index, arguments.source
    print(machine())
    direct, answers = in_process(place, source, arguments.queries)
    searches = " and ".join({answer["search"] for answer in answers.values()})
    print(f"| Lookup by {searches} | In process, ms | Over HTTP, ms | Ratio |\n|---|---|---|---|")
    with serving(place) as (url, server):
        for name, explain, own in zip(("alone", "with evidence"), "01", direct, strict=True):
            remote = asyncio.run(over_http(url, source, answers, explain=explain))
            print(f"| {name} | {own:.1f} | {remote:.1f} | {remote / own:.2f} |", flush=True)
        if arguments.seconds:
            load = under_load(url, server, source, answers, arguments.clients, arguments.seconds)
            asyncio.run(load)


if __name__ == "__main__":
    main()
