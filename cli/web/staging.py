"""Uploaded files, which wait on disk until a request adds them to the index."""

import threading
import time
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from cli.web.errors import Refusal
from index_config.schema import content_hash

MOST_STAGED_BYTES, MOST_STAGED_FILES, ABANDONED_AFTER_SECONDS = 2 * 2**30, 10_000, 3600


class Staging:
    """A file is named for its content, so one that is sent twice is held once."""

    def __init__(self) -> None:
        self._folder: TemporaryDirectory[str] | None = None
        self._held: dict[str, tuple[int, float]] = {}
        self._lock = threading.RLock()

    def put(self, data: bytes) -> str:
        key = content_hash(data).hex()
        with self._lock:
            if key not in self._held:
                self._make_room(len(data))
                try:
                    self._path(key).write_bytes(data)
                except OSError:
                    self.drop([key])
                    raise Refusal(507, "no_room", "The server's disk has no room for it.") from None
            self._held[key] = len(data), time.monotonic()
        return key

    def get(self, key: str) -> Path:
        with self._lock:
            if key not in self._held:
                raise Refusal(409, "upload_missing", "A picture has not arrived. Send it again.")
            self._held[key] = self._held[key][0], time.monotonic()
            return self._path(key)

    def drop(self, keys: Iterable[str]) -> None:
        with self._lock:
            for key in keys:
                self._held.pop(key, None)
                self._path(key).unlink(missing_ok=True)

    def close(self) -> None:
        if self._folder:
            self._folder.cleanup()

    def _make_room(self, size: int) -> None:
        since = time.monotonic() - ABANDONED_AFTER_SECONDS
        if not self._fits(size):
            self.drop([key for key, (_, used) in self._held.items() if used < since])
        if not self._fits(size):
            raise Refusal(507, "no_room", "Too many pictures are waiting. Try again in an hour.")

    def _fits(self, size: int) -> bool:
        held = sum(each for each, _ in self._held.values())
        return held + size <= MOST_STAGED_BYTES and len(self._held) < MOST_STAGED_FILES

    def _path(self, key: str) -> Path:
        self._folder = self._folder or TemporaryDirectory(prefix="pictolex-")
        return Path(self._folder.name, key)
