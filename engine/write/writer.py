"""The right to change an index."""

import io
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.backends.base import Backend
from engine.backends.language_writer import LanguageWriter
from engine.concreteness import PROMPTS, DispersionRater, PromptRater, Rater
from engine.concreteness.trained import TrainedRater
from engine.embed import Embedder, load_embedder
from engine.progress import Progress
from index_config import documents as names
from index_config.errors import IndexFormatError, ModelError
from index_config.manifest import FORMAT_VERSION, Manifest
from index_config.models import is_open_clip
from index_config.shard import WHOLE, Shard


class Writer:
    """Make it under the write lock. `manifest` is None until there are vectors to store."""

    def __init__(
        self,
        backend: Backend,
        progress: Progress,
        embedder: Callable[[str], Embedder] = load_embedder,
    ) -> None:
        self.backend, self.progress, self._embedder = backend, progress, embedder
        self.pictures, self.items, self._documents = (
            backend.pictures,
            backend.items,
            backend.documents,
        )
        self.manifest = backend.manifest() if backend.documents.version(names.MANIFEST) else None
        if self.manifest and self.manifest.format_version < FORMAT_VERSION:
            self._record(replace(self.manifest, format_version=FORMAT_VERSION))

    def load_model(self, model: str) -> Embedder:
        self.progress("Loading the model", 0, None)
        embedder = self._embedder(model)
        if self.manifest:
            _check_dimension(model, embedder.dimension, self.manifest.dimension)
        self.progress("Loading the model", 1, 1)
        return embedder

    def create(self, model: str, dimension: int) -> None:
        """Make the index, unless it exists. `model` may be any label. If it names an OpenCLIP
        model at hand, its text tower rates words."""
        if self.manifest:
            return
        embedder, source = None, DispersionRater.source
        with suppress(ModelError):
            embedder = self._embedder(model) if is_open_clip(model) else None
        if embedder:
            _check_dimension(model, embedder.dimension, dimension)
            source = PromptRater.source if self.store_prompts(embedder) else source
        self.establish(Manifest(model, dimension, source))

    def store_prompts(self, embedder: Embedder) -> bool:
        """False if the model has no text tower."""
        if (prompts := embedder.embed_text(PROMPTS)) is not None:
            np.save(saved := io.BytesIO(), prompts)
            self._documents.write(names.PROMPTS, saved.getvalue())
        return prompts is not None

    def prompts(self) -> Floats | None:
        with suppress(ValueError, EOFError):
            return np.asarray(np.load(io.BytesIO(self._documents.read(names.PROMPTS) or b"")))
        return None

    def establish(self, manifest: Manifest) -> None:
        """Store the manifest, or agree with the one that another worker has just stored."""
        current = replace(manifest, format_version=FORMAT_VERSION)
        self._documents.create(names.MANIFEST, current.to_bytes())
        self.manifest = self.backend.manifest()
        self.manifest.check_model(manifest.model)
        _check_dimension(manifest.model, manifest.dimension, self.manifest.dimension)

    def language(self, code: str, shard: Shard = WHOLE) -> LanguageWriter:
        assert self.manifest
        rater, dimension = self._rater(self.manifest.concreteness, code), self.manifest.dimension
        return self.backend.language_writer(code, dimension, rater, self.progress, shard)

    def adopt(self, rater: TrainedRater) -> None:
        """Make this the index's rater, and rate every word again."""
        assert self.manifest
        # Noted first, so that no word keeps an old rating even if this is interrupted.
        for code in self.backend.language_codes():
            if catalogue := self.backend.catalogue(code):
                self.backend.journal(code).note(catalogue.slots)
        self._documents.write(names.CONCRETENESS_MODEL, rater.to_bytes())
        self._record(replace(self.manifest, concreteness=rater.source))
        self.repair_all()

    def repair_all(self) -> None:
        for code in self.backend.language_codes():
            self.repair(code)

    def repair(self, code: str) -> None:
        """Finish a language's interrupted write, or rebuild its pack, if either is needed."""
        if self.backend.is_unfinished(code) or self.backend.catalogue(code) is None:
            with self.language(code):
                pass

    def _record(self, manifest: Manifest) -> None:
        self._documents.write(names.MANIFEST, manifest.to_bytes())
        self.manifest = manifest

    def _rater(self, source: str, code: str) -> Rater:
        if source == TrainedRater.source:
            return TrainedRater.from_bytes(self._documents.read(names.CONCRETENESS_MODEL), code)
        if source != PromptRater.source:
            return DispersionRater()
        if (prompts := self.prompts()) is None:
            raise IndexFormatError(
                f"The index's {names.PROMPTS} is missing or damaged. `engine check` remakes it."
            )
        return PromptRater(prompts)


def _check_dimension(model: str, found: int, expected: int) -> None:
    if found != expected:
        raise ModelError(f'Model "{model}" gives {found} values an image, not {expected}.')
