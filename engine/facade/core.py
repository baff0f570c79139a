"""What every verb needs: the index and what is held open of it."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from engine.embed import Embedder, load_embedder
from engine.home import open_home
from engine.progress import Progress, silent
from engine.rerank.rankers import Rankers
from engine.snapshots import Snapshots
from engine.write.removal import finish_interrupted
from engine.write.writer import Writer
from index_config.layout import DEFAULT_INDEX, INDEX_VARIABLE
from index_config.manifest import Manifest

File = str | os.PathLike[str]


class Core:
    def __init__(self, path: File | None = None, *, long_lived: bool = False) -> None:
        place = os.fspath(path or os.environ.get(INDEX_VARIABLE) or DEFAULT_INDEX)
        self._home = home = open_home(place, long_lived)
        self.place, self._documents, self._records = home.place, home.documents, home.records
        self._pictures, self._items = home.pictures, home.items
        self._snapshots = Snapshots(home)
        self._rankers = Rankers(self._snapshots, self._documents, lambda at: Core(at)._snapshots)
        self._embedders: dict[str, Embedder] = {}
        self._loading = threading.Lock()

    def language_code(self, name: str) -> str:
        """The BCP 47 code for a language's code or name, whether or not it is indexed."""
        return self._snapshots.code(name)

    def close(self) -> None:
        """Let go of collections, packs and the model. The next call opens what it needs again."""
        self._snapshots.close()
        self._rankers.close()
        self._embedders.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _manifest(self) -> Manifest:
        return self._home.manifest()

    def _embedder(self, model: str) -> Embedder:
        with self._loading:
            if model not in self._embedders:
                self._embedders[model] = load_embedder(model, self._documents)
            return self._embedders[model]

    @contextmanager
    def _writing(self, progress: Progress = silent) -> Iterator[Writer]:
        with self._home.write_lock():
            yield Writer(self._home, progress, self._embedder)

    @contextmanager
    def _changing(self, progress: Progress = silent) -> Iterator[Writer]:
        """As `_writing`, to an index that exists, once every interrupted write is finished."""
        self._manifest()
        with self._writing(progress) as writer:
            finish_interrupted(writer)
            writer.repair_all()
            yield writer
