"""What every verb needs: the index and what is held open of it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from engine.embed import Embedder, load_embedder
from engine.progress import Progress, silent
from engine.rerank.rankers import Rankers
from engine.snapshots import Snapshots
from engine.store.items import Items
from engine.store.pictures import Pictures
from engine.store.records import FileRecords, Records
from engine.write.writer import Writer, writing
from index_config.documents import FolderDocuments
from index_config.errors import InputError
from index_config.layout import DEFAULT_INDEX, INDEX_VARIABLE, Layout
from index_config.manifest import Manifest, read_manifest

File = str | os.PathLike[str]


class Core:
    def __init__(self, path: File | None = None, *, long_lived: bool = False) -> None:
        place = os.fspath(path or os.environ.get(INDEX_VARIABLE) or DEFAULT_INDEX)
        if re.match(r"https?://", place):
            raise InputError("An index on a Qdrant server is not supported yet: give a folder.")
        self._layout = Layout(Path(place).expanduser().absolute())
        self.place = str(self._layout.root)
        self._documents = FolderDocuments(self._layout.root)
        self._records: Records = FileRecords(self._layout.records)
        self._pictures = Pictures(self._layout.pictures)
        self._items = Items(self._layout.items)
        self._snapshots = Snapshots(self._layout)
        self._rankers = Rankers(self._snapshots, self._documents, lambda at: Core(at)._snapshots)
        self._embedders: dict[str, Embedder] = {}

    def language_code(self, name: str) -> str:
        """The BCP 47 code for a language's code or name, whether or not it is indexed."""
        return self._snapshots.code(name)

    def close(self) -> None:
        """Let go of collections, packs and the model. The next call opens what it needs again."""
        self._snapshots.close()
        self._rankers.close()
        self._embedders.clear()
        for store in (self._records, self._pictures, self._items):
            store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _manifest(self) -> Manifest:
        return read_manifest(self._layout)

    def _embedder(self, model: str) -> Embedder:
        if model not in self._embedders:
            self._embedders[model] = load_embedder(model, self._documents)
        return self._embedders[model]

    @contextmanager
    def _changing(self, progress: Progress = silent) -> Iterator[Writer]:
        self._manifest()
        with writing(self._layout, progress, self._embedder) as writer:
            # What to change is read from the packs, so they must be up to date.
            for code in self._layout.language_codes():
                writer.repair(code)
            yield writer
