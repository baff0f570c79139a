"""What every verb needs: the index and what is held open of it."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from engine.backends.open import open_backend
from engine.embed import Embedder, TextEncoder, load_embedder, load_text_encoder
from engine.progress import Progress, silent
from engine.reader import Reader
from engine.write.removal import finish_interrupted
from engine.write.writer import Writer
from index_config.layout import DEFAULT_INDEX, INDEX_VARIABLE, File
from index_config.manifest import Manifest


class Core:
    def __init__(self, path: File | None = None, *, long_lived: bool = False) -> None:
        place = os.fspath(path or os.environ.get(INDEX_VARIABLE) or DEFAULT_INDEX)
        self._backend = backend = open_backend(place, long_lived)
        self.place, self._documents, self._records = (
            backend.place,
            backend.documents,
            backend.records,
        )
        self._pictures, self._items = backend.pictures, backend.items
        self._reader = Reader(backend)
        self._embedders: dict[str, Embedder] = {}
        self._text_encoders: dict[str, TextEncoder | None] = {}
        self._loading = threading.Lock()

    def language_code(self, name: str) -> str:
        """The BCP 47 code for a language's code or name, whether or not it is indexed."""
        return self._reader.code(name)

    def close(self) -> None:
        """Let go of collections, packs and the model. The next call opens what it needs again."""
        self._reader.close()
        self._embedders.clear()
        self._text_encoders.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _manifest(self) -> Manifest:
        return self._backend.manifest()

    def _embedder(self, model: str) -> Embedder:
        with self._loading:
            if model not in self._embedders:
                self._embedders[model] = load_embedder(model, self._documents)
            return self._embedders[model]

    def _text_encoder(self) -> TextEncoder | None:
        """The text tower of the index's model, kept until `close`. None if it has none."""
        model = self._manifest().model
        with self._loading:
            if model not in self._text_encoders:
                self._text_encoders[model] = load_text_encoder(model)
            return self._text_encoders[model]

    @contextmanager
    def _writing(self, progress: Progress = silent) -> Iterator[Writer]:
        with self._backend.write_lock():
            yield Writer(self._backend, progress, self._embedder)

    @contextmanager
    def _changing(self, progress: Progress = silent) -> Iterator[Writer]:
        """As `_writing`, to an index that exists, once every interrupted write is finished."""
        self._manifest()
        with self._writing(progress) as writer:
            finish_interrupted(writer)
            writer.repair_all()
            yield writer
