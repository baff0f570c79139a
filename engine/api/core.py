"""What every verb needs: the index and what is held open of it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Self

from engine.arrays import Floats
from engine.backends.open import open_backend
from engine.embed import TextEncoder
from engine.embed.loaded import Models
from engine.embed.own import Model
from engine.export.ingested import Ingested
from engine.progress import Progress, silent
from engine.reader import Reader
from engine.write.removal import finish_interrupted
from engine.write.writer import Writer
from index_config.layout import DEFAULT_INDEX, INDEX_VARIABLE, File
from index_config.manifest import Manifest
from index_config.models import resolve_model


class Core:
    def __init__(
        self,
        path: File | None = None,
        *,
        model: str | Model | None = None,
        long_lived: bool = False,
    ) -> None:
        place = os.fspath(path or os.environ.get(INDEX_VARIABLE) or DEFAULT_INDEX)
        self._backend = backend = open_backend(place, long_lived)
        self.place, self._documents, self._records = (
            backend.place,
            backend.documents,
            backend.records,
        )
        self._pictures, self._items = backend.pictures, backend.items
        self._reader = Reader(backend, self._text_encoder)
        self._ingested = Ingested(backend)
        self._models = Models(backend)
        self._model = None if model is None else self._models.named(model)

    def language_code(self, name: str) -> str:
        """The BCP 47 code for a language's code or name, whether or not it is indexed."""
        return self._reader.code(name)

    def embed(self, pictures: Iterable[File | bytes] | File | bytes) -> Floats:
        """A unit row for each picture, given as a file or its bytes, by the index's model.

        Nothing is added to the index.
        """
        from engine.embed.pictures import embed_pictures

        several = [pictures] if isinstance(pictures, str | bytes | os.PathLike) else pictures
        manifest = replace(self._manifest(), model=self._model_name())
        return embed_pictures(several, self._pictures, self._models, manifest)

    def close(self) -> None:
        """Let go of collections, packs and the model. The next call opens what it needs again."""
        self._reader.close()
        self._models.close()

    def __enter__(self) -> Self:
        self._ingested.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._ingested.__exit__()
        self.close()

    def _manifest(self) -> Manifest:
        return self._backend.manifest()

    def _model_name(self) -> str:
        """The index's model, or the one that it was opened with, if they agree."""
        if self._model is None:
            return self._manifest().model
        self._models.check(model := resolve_model(self._model))
        return model

    def _asked_model(self, model: str | Model | None) -> str | None:
        """The name of the model given to a verb, or else to the index."""
        return self._model if model is None else self._models.named(model)

    def _text_encoder(self) -> TextEncoder | None:
        """The text tower of the index's model, kept until `close`. None if it has none."""
        return self._models.text_encoder(self._model_name())

    @contextmanager
    def _writing(self, progress: Progress = silent) -> Iterator[Writer]:
        with self._backend.write_lock():
            yield Writer(self._backend, progress, self._models)

    @contextmanager
    def _changing(self, progress: Progress = silent) -> Iterator[Writer]:
        """As `_writing`, to an index that exists, once every interrupted write is finished."""
        self._manifest()
        with self._writing(progress) as writer:
            finish_interrupted(writer)
            writer.repair_all()
            yield writer
