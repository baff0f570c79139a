"""An Edge collection held by a process of its own.

Edge keeps the GIL for minutes while it builds an index. With an owner, Ctrl-C and progress bars
still answer, and storing overlaps the caller's work.
"""

import ctypes
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from engine.arrays import Doubles, Floats, Mask, PointIds
from engine.store.points import Hits, Points
from index_config.errors import IndexBusyError, PictolexError, StoreError

READER_PATIENCE_SECONDS = 30
# A collection that may be damaged is taken to hang if it reads more slowly than this.
SUSPECT_SECONDS, SUSPECT_BYTES_PER_SECOND = READER_PATIENCE_SECONDS + 30, 5_000_000
ADVICE = "Unless memory or disk is short, run `engine check`."
_PR_SET_PDEATHSIG = 1
Opened = TypeVar("Opened")


class EdgeProcess:
    """For `writing`, it creates the collection if need be, and waits for a reader to give way.

    A `suspect` collection, which no seal vouches for, is not waited on for ever.
    """

    def __init__(
        self, path: Path, dimension: int, writing: bool = True, suspect: bool = False
    ) -> None:
        self._writing, self._patience = writing, None
        if suspect:
            size = sum(file.stat().st_size for file in path.glob("segments/*/*/**/*"))
            self._patience = SUSPECT_SECONDS + size / SUSPECT_BYTES_PER_SECOND
        # Not multiprocessing, whose children would run the caller's main script again.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Rust prints a panic as well as raising it.
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            start_new_session=True,
        )
        self._owed: object = None
        self._send(path, dimension, writing)

    def has(self, ids: PointIds) -> Mask:
        return cast(Mask, self._call("has", ids))

    def upsert(self, points: Points) -> None:
        """Returns before the points are stored. A failure is raised by the next call."""
        self._send("upsert", points)

    def delete(self, ids: PointIds) -> None:
        self._call("delete", ids)

    def set_concreteness(self, ids: PointIds, values: Doubles) -> None:
        self._call("set_concreteness", ids, values)

    def words(self) -> list[str]:
        return cast(list[str], self._call("words"))

    def read(self, words: Sequence[str]) -> Points:
        return cast(Points, self._call("read", words))

    def count(self) -> int:
        return cast(int, self._call("count"))

    def ids(self) -> PointIds:
        return cast(PointIds, self._call("ids"))

    def salvage(self, ids: PointIds) -> Points:
        return cast(Points, self._call("salvage", ids))

    def search(self, vectors: Floats, limit: int, min_concreteness: float | None) -> Hits:
        return cast(Hits, self._call("search", vectors, limit, min_concreteness))

    def build_index(self) -> None:
        self._call("build_index")

    def close(self) -> None:
        try:
            self._call("settle" if self._writing else "close")
        finally:
            self.abandon()

    def abandon(self) -> None:
        """Stop at once. Qdrant's write-ahead log keeps whatever it had accepted."""
        self._process.kill()
        with suppress(BrokenPipeError):
            self._process.__exit__(None, None, None)

    def _call(self, *request: object) -> object:
        self._send(*request)
        return self._receive()

    def _send(self, *request: object) -> None:
        assert self._process.stdin
        if self._owed:
            self._receive()
        self._owed = request[0]
        # If the owner has died, the missing reply will say so.
        with suppress(BrokenPipeError):
            pickle.dump(request, self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()

    def _receive(self) -> object:
        assert self._process.stdout
        owed, self._owed = self._owed, None
        watchdog = threading.Timer(self._patience or 0, self._process.kill)
        # A graph may take any time to build.
        if self._patience and owed not in ("upsert", "build_index"):
            watchdog.start()
        try:
            reply = pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError):
            status = self._process.wait()
            raise StoreError(f"The Qdrant process ended with status {status}. {ADVICE}") from None
        finally:
            watchdog.cancel()
        if isinstance(reply, Exception):
            raise reply
        return reply


def _open(path: Path, dimension: int, writing: bool) -> Any:
    from engine.backends.folder.edge import EdgeCollection, create_collection

    if not writing:
        return EdgeCollection(path, dimension)
    if sys.platform == "linux":
        # Die with the caller's thread, even in the middle of a build. Else the closed pipe ends it.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if not path.exists():
        create_collection(path, dimension)
    return patiently(lambda: EdgeCollection(path, dimension))


def patiently(opened: Callable[[], Opened]) -> Opened:
    """Wait for a reader to give way."""
    deadline = time.monotonic() + READER_PATIENCE_SECONDS
    while True:
        try:
            return opened()
        except IndexBusyError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)


def _serve() -> None:
    collection: Any = None
    failure: object = None
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            head, *arguments = pickle.load(sys.stdin.buffer)
            reply: object = None
            try:
                if failure:
                    reply = failure
                elif collection is None:
                    collection = _open(head, *arguments)
                else:
                    reply = getattr(collection, head)(*arguments)
            except Exception as error:
                # Damage can make Edge give values of any kind.
                expected = isinstance(error, PictolexError | OSError)
                reply = error if expected else StoreError(f"Qdrant failed ({error!r}). {ADVICE}")
                if collection is None:
                    failure = reply
            # Buffered, since under `python -u` a bare pipe write may take only part of the data.
            with open(sys.stdout.fileno(), "wb", closefd=False) as replies:
                pickle.dump(reply, replies, pickle.HIGHEST_PROTOCOL)


if __name__ == "__main__":
    _serve()
