"""The words whose points may differ between Qdrant and what is published.

A word is noted before Qdrant changes, so a write that is cut short can be finished later.
"""

import json
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

import numpy as np

from engine.arrays import PointIds
from index_config.schema import point_id


class Journal(Protocol):
    words: set[str]

    def note(self, words: Iterable[str]) -> None: ...

    def clear(self) -> None: ...


class FileJournal:
    """While the file exists, readers let go of the collection and scan the pack."""

    def __init__(self, path: Path) -> None:
        self._path = path
        path.touch()
        contents = path.read_bytes()
        # A line without its end was never acted on.
        whole = contents[: contents.rfind(b"\n") + 1]
        os.truncate(path, len(whole))
        self.words: set[str] = set()
        self.removed: set[int] = set()
        self._removed_ids = np.empty(0, np.uint64)
        for line in whole.splitlines():
            # `engine check` finds the words of a damaged line.
            with suppress(ValueError, TypeError, KeyError):
                entry = json.loads(line)
                if isinstance(entry, dict):
                    self.removed.update(entry["removed"])
                else:
                    self.words.update(entry)

    def note(self, words: Iterable[str]) -> None:
        if unnoted := set(words) - self.words:
            self._append(sorted(unnoted))
            self.words |= unnoted

    def note_removed(self, pairs: Collection[tuple[str, bytes]]) -> None:
        """Any other point that goes missing from Qdrant was lost to damage."""
        self.note(word for word, _ in pairs)
        if unnoted := {point_id(*pair) for pair in pairs} - self.removed:
            self._append({"removed": sorted(unnoted)})
            self.removed |= unnoted

    def removed_ids(self) -> PointIds:
        """In order."""
        if len(self._removed_ids) != len(self.removed):
            self._removed_ids = np.array(sorted(self.removed), np.uint64)
        return self._removed_ids

    def clear(self) -> None:
        self._path.unlink(missing_ok=True)

    def _append(self, entry: object) -> None:
        with self._path.open("a", encoding="ascii") as file:
            file.write(json.dumps(entry) + "\n")
            file.flush()
            os.fsync(file.fileno())
