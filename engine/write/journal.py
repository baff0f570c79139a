"""The words whose points may differ between Qdrant and the pack.

A word is noted before Qdrant changes, so a write that is cut short can be finished later. While the
file exists, readers let go of the collection and scan the pack.
"""

import json
import os
from collections.abc import Iterable
from pathlib import Path


class Journal:
    def __init__(self, path: Path) -> None:
        self._path = path
        path.touch()
        contents = path.read_bytes()
        # A line without its end was never acted on.
        whole = contents[: contents.rfind(b"\n") + 1]
        os.truncate(path, len(whole))
        self.words: set[str] = {word for line in whole.splitlines() for word in json.loads(line)}

    def note(self, words: Iterable[str]) -> None:
        if unnoted := set(words) - self.words:
            with self._path.open("a", encoding="ascii") as file:
                file.write(json.dumps(sorted(unnoted)) + "\n")
                file.flush()
                os.fsync(file.fileno())
            self.words |= unnoted

    def clear(self) -> None:
        self._path.unlink(missing_ok=True)
