"""The words whose points may differ between Qdrant and what is published.

A word is noted before Qdrant changes, so a write that is cut short can be finished later.
"""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Protocol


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
        for line in whole.splitlines():
            # `engine check` finds the words of a damaged line.
            with suppress(ValueError, TypeError):
                self.words.update(json.loads(line))

    def note(self, words: Iterable[str]) -> None:
        if unnoted := set(words) - self.words:
            with self._path.open("a", encoding="ascii") as file:
                file.write(json.dumps(sorted(unnoted)) + "\n")
                file.flush()
                os.fsync(file.fileno())
            self.words |= unnoted

    def clear(self) -> None:
        self._path.unlink(missing_ok=True)
