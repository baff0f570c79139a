"""The models that an index holds loaded, each checked against what made the index's vectors."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Protocol

import numpy as np

from engine.arrays import Floats
from engine.concreteness import PROMPTS
from engine.embed import Embedder, TextEncoder, load_embedder, load_text_encoder, weights_of
from engine.embed.own import Model, OwnEmbedder
from engine.pack.catalogue import Catalogue
from engine.store.pictures import Picture, Pictures
from index_config.documents import MANIFEST, Documents
from index_config.errors import ModelError, UnreadableImageError
from index_config.manifest import Manifest
from index_config.models import LOCAL_PREFIX, MODEL_PRESETS, PINS

# Each preset's vectors for PROMPTS, which spare a new index the seconds of loading a text tower.
KEPT_PROMPTS = Path(__file__).with_name("preset_prompts.npz")
_WITNESSES = 8
# A thumbnail's vector lies near its picture's, while other weights give an unrelated one.
_LEAST_LIKENESS = 0.4


class Holder(Protocol):
    """What is needed of a backend."""

    documents: Documents
    pictures: Pictures

    def manifest(self) -> Manifest: ...

    def language_codes(self) -> list[str]: ...

    def catalogue(self, code: str) -> Catalogue | None: ...


class Models:
    """Thread-safe. Models are named as the manifest names them."""

    def __init__(self, index: Holder) -> None:
        self._index, self._loading = index, threading.RLock()
        self._own: dict[str, OwnEmbedder] = {}
        self._embedders: dict[str, tuple[Embedder, str | None]] = {}
        self._text_encoders: dict[str, tuple[TextEncoder | None, str | None]] = {}

    def named(self, model: str | Model) -> str:
        """The name of a model. A user's own object is kept, and used wherever that is asked for."""
        if isinstance(model, str):
            return model
        own = OwnEmbedder(model)
        self._own[own.name] = own
        return own.name

    def is_loaded(self, model: str) -> bool:
        return model in self._embedders or model in self._own

    def weights(self, model: str) -> str | None:
        """The digest of the weights that this name stands for, if it has any."""
        if own := self._own.get(model):
            return own.weights
        if loaded := self._embedders.get(model):
            return loaded[1]
        return PINS[model].weights if model in PINS else weights_of(model)

    def weights_at_hand(self, model: str) -> str | None:
        """As `weights`, but None where that could take a download."""
        is_known = model in PINS or self.is_loaded(model) or model.startswith(LOCAL_PREFIX)
        return self.weights(model) if is_known else None

    def check(self, model: str) -> None:
        """Refuse another model, without loading it. The same weights may have a new name."""
        if (manifest := self._manifest()) and (model != manifest.model or model in self._own):
            manifest.check_model(model, manifest.weights and self.weights_at_hand(model))

    def embedder(self, model: str) -> Embedder:
        if own := self._own.get(model):
            self._check(model, own.weights)
            return own
        with self._loading:
            if model not in self._embedders:
                self._check(model, weights := weights_of(model))
                embedder = load_embedder(model, self._index.documents)
                if weights and (manifest := self._manifest()) and not manifest.weights:
                    self._check_against_pictures(model, embedder)
                self._embedders[model] = embedder, weights
            embedder, weights = self._embedders[model]
        self._check(model, weights)
        return embedder

    def text_encoder(self, model: str) -> TextEncoder | None:
        if own := self._own.get(model):
            self._check(model, own.weights)
            return own.text_encoder()
        with self._loading:
            if model not in self._text_encoders:
                encoder = load_text_encoder(model)
                self._text_encoders[model] = encoder, weights_of(model) if encoder else None
            encoder, weights = self._text_encoders[model]
        self._check(model, weights)
        return encoder

    def prompts(self, model: str) -> Floats | None:
        """The vectors of the concreteness prompts, if the model has a text tower."""
        if preset := next((key for key, each in MODEL_PRESETS.items() if each == model), None):
            with np.load(KEPT_PROMPTS) as kept:
                if kept["texts"].tolist() == list(PROMPTS):
                    return np.asarray(kept[preset])
        was_loaded, encoder = model in self._text_encoders, self.text_encoder(model)
        if not was_loaded:
            # It would take memory for the rest of an ingest.
            self._text_encoders.pop(model, None)
        return encoder.embed(PROMPTS) if encoder else None

    def close(self) -> None:
        """Let go of all but the user's own, which cannot be loaded again."""
        self._embedders.clear()
        self._text_encoders.clear()

    def _manifest(self) -> Manifest | None:
        return self._index.manifest() if self._index.documents.version(MANIFEST) else None

    def _check(self, model: str, weights: str | None) -> None:
        if manifest := self._manifest():
            manifest.check_model(model, weights)

    def _check_against_pictures(self, model: str, embedder: Embedder) -> None:
        """An index with no record of its weights still shows what they made of its pictures."""
        from engine.embed.images.decode import decode_image

        stored, pixels = [], []
        for _, vector, thumbnail in islice(self._witnesses(), _WITNESSES):
            with suppress(UnreadableImageError):
                pixels.append(embedder.prepare(decode_image(thumbnail, embedder.input_size)))
                stored.append(vector)
        if not stored:
            return
        found = embedder.embed(pixels)
        self._index.manifest().check_dimension(found.shape[1])
        if np.median((found * stored).sum(axis=1)) < _LEAST_LIKENESS:
            raise ModelError(
                f'The weights of "{model}" are not those that made the index: they give its '
                "pictures other vectors. Restore the weights, or use another index."
            )

    def _witnesses(self) -> Iterator[Picture]:
        for catalogue in filter(None, map(self._index.catalogue, self._index.language_codes())):
            slots = catalogue.candidates()[:_WITNESSES].tolist()
            yield from self._index.pictures.read(catalogue.hashes(s)[0].tobytes() for s in slots)
