"""The right to change an index."""

import io
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.backends.base import Backend
from engine.backends.language_writer import LanguageWriter
from engine.concreteness import DispersionRater, PromptRater, Rater
from engine.concreteness.trained import TrainedRater
from engine.embed import Embedder, NotOpenClipError, TextEncoder
from engine.embed.loaded import Models
from engine.embed.provenance import Provenance
from engine.embed.stored import stored_array
from engine.progress import Progress
from index_config import documents as names
from index_config.errors import ModelError
from index_config.manifest import FORMAT_VERSION, Manifest, vector_space
from index_config.models import PINS, is_built_in, is_open_clip, public_name, resolve_model
from index_config.shard import WHOLE, Shard


class Writer:
    """Make it under the write lock. `manifest` is None until there are vectors to store."""

    def __init__(self, backend: Backend, progress: Progress, models: Models | None = None) -> None:
        self.backend, self.progress, self._models = backend, progress, models or Models(backend)
        self._imported = Provenance("")
        self.pictures, self.items, self._documents = (
            backend.pictures,
            backend.items,
            backend.documents,
        )
        self.manifest = backend.manifest() if backend.documents.version(names.MANIFEST) else None
        if self.manifest and self.manifest.format_version < FORMAT_VERSION:
            self._record(replace(self.manifest, format_version=FORMAT_VERSION))

    def use_model(self, model: str) -> None:
        """Refuse any model but the index's. If its weights have moved, the index follows them."""
        if model == self._imported.model:
            if self.manifest:
                self.manifest.check_model(model, self._imported.weights)
            return
        self._models.check(model)
        if self.manifest and self.manifest.model not in (model, *PINS) and is_built_in(model):
            self._record(replace(self.manifest, model=model))

    def check_copy(self, source: Backend) -> None:
        """Refuse an index whose vectors cannot be compared with this one's."""
        if self.manifest:
            theirs = source.manifest()
            ours = replace(self.manifest, model=vector_space(self.manifest, self._documents))
            try:
                ours.check_model(vector_space(theirs, source.documents), theirs.weights)
                ours.check_dimension(theirs.dimension)
            except ModelError as error:
                raise ModelError(f"Cannot copy to {self.backend.place}. {error}") from None

    def model_of_file(self, metadata: Mapping[bytes, bytes], asked: str | None, file: str) -> str:
        """The model of a file of vectors, by its Parquet metadata or else by what was `asked`."""
        stated, asked = Provenance.read(metadata, file), resolve_model(asked or "")
        if not stated.model:
            if not asked:
                raise ModelError(
                    f"Name the model that made {file} with `model`. Any label will do."
                )
            return asked
        if asked and not stated.allows(asked, self._models):
            other = " with other weights" * (stated.model == public_name(asked))
            raise ModelError(
                f'{file} holds vectors of model "{stated.model}"{other}, not of "{asked}".'
            )
        self._imported = replace(stated, model=asked or stated.model)
        return self._imported.model

    def load_model(self, model: str) -> Embedder:
        self.progress("Loading the model", 0, None)
        embedder = self._models.embedder(model)
        self.progress("Loading the model", 1, 1)
        return embedder

    def text_encoder(self) -> TextEncoder | None:
        assert self.manifest
        return self._models.text_encoder(self.manifest.model)

    def create(self, model: str, dimension: int) -> None:
        """Make the index unless it exists, and see that it can take this model's vectors.

        `model` may be any label. If it names a model with a text tower, that rates words.
        """
        known = self._imported if model == self._imported.model else Provenance(model)
        if self.manifest:
            self.manifest.check_dimension(dimension)
            if not self.manifest.weights:
                self._adopt_weights(known.weights or self._loaded_weights(model))
            return
        weights, prompts = known.weights or self._loaded_weights(model), known.prompts
        if prompts is None:
            weights, prompts = self._ask_model(model, weights)
        source = DispersionRater.source if prompts is None else PromptRater.source
        manifest = Manifest(model, dimension, source, weights=weights)
        if prompts is not None:
            manifest.check_dimension(prompts.shape[1])
            self._store_prompts(prompts)
        self.establish(manifest)

    def remake_prompts(self) -> bool:
        """False if the model has no text tower."""
        assert self.manifest
        if (prompts := self._models.prompts(self.manifest.model)) is not None:
            self._store_prompts(prompts)
        return prompts is not None

    def establish(self, manifest: Manifest) -> None:
        """Store the manifest, or agree with the one that another worker has just stored."""
        current = replace(manifest, format_version=FORMAT_VERSION)
        self._documents.create(names.MANIFEST, current.to_bytes())
        self.manifest = self.backend.manifest()
        self.manifest.check_model(manifest.model, manifest.weights)
        self.manifest.check_dimension(manifest.dimension)
        self._adopt_weights(manifest.weights)

    def language(self, code: str, shard: Shard = WHOLE) -> LanguageWriter:
        assert self.manifest
        self._adopt_weights(self._imported.weights)
        rater, dimension = self._rater(self.manifest.concreteness, code), self.manifest.dimension
        return self.backend.language_writer(code, dimension, rater, self.progress, shard)

    def adopt(self, rater: TrainedRater) -> None:
        """Make this the index's rater, and rate every word again."""
        assert self.manifest
        self._note_every_word()
        self._documents.write(names.CONCRETENESS_MODEL, rater.to_bytes())
        self._record(replace(self.manifest, concreteness=rater.source))
        self.repair_all()

    def forget_trained(self) -> None:
        """Go back to the untrained rater, and rate every word again."""
        assert self.manifest
        self._note_every_word()
        untrained = PromptRater if self._documents.version(names.PROMPTS) else DispersionRater
        self._record(replace(self.manifest, concreteness=untrained.source))
        self._documents.delete(names.CONCRETENESS_MODEL)
        self.repair_all()

    def repair_all(self) -> None:
        for code in self.backend.language_codes():
            self.repair(code)

    def repair(self, code: str) -> None:
        """Finish a language's interrupted write, or rebuild its pack, if either is needed."""
        if self.backend.is_unfinished(code) or self.backend.catalogue(code) is None:
            with self.language(code):
                pass

    def _ask_model(self, model: str, weights: str | None) -> tuple[str | None, Floats | None]:
        """Were a model that is out of reach passed over, the ratings would depend on the day."""
        try:
            prompts = self._models.prompts(model)
            return weights or (
                self._models.weights(model) if is_open_clip(model) else None
            ), prompts
        except NotOpenClipError:
            return weights, None
        except ModelError as error:
            if self._models.is_loaded(model):
                raise
            raise ModelError(
                f"{error} Its text tower rates concreteness. To do without, give `model` a label "
                "of your own."
            ) from error

    def _loaded_weights(self, model: str) -> str | None:
        return self._models.weights(model) if self._models.is_loaded(model) else None

    def _adopt_weights(self, weights: str | None) -> None:
        if weights and self.manifest and not self.manifest.weights:
            self._record(replace(self.backend.manifest(), weights=weights))

    def _store_prompts(self, prompts: Floats) -> None:
        np.save(saved := io.BytesIO(), prompts)
        self._documents.write(names.PROMPTS, saved.getvalue())

    def _note_every_word(self) -> None:
        """Before the rater changes, so that no interruption leaves a word its old rating."""
        for code in self.backend.language_codes():
            if catalogue := self.backend.catalogue(code):
                self.backend.journal(code).note(catalogue.slots)

    def _record(self, manifest: Manifest) -> None:
        self._documents.write(names.MANIFEST, manifest.to_bytes())
        self.manifest = manifest

    def _rater(self, source: str, code: str) -> Rater:
        if source == TrainedRater.source:
            return TrainedRater.from_bytes(self._documents.read(names.CONCRETENESS_MODEL), code)
        if source != PromptRater.source:
            return DispersionRater()
        return PromptRater(stored_array(self._documents, names.PROMPTS))
