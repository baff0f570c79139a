"""What a file of vectors says, in its Parquet metadata, of the model that made them."""

import io
from base64 import b64decode, b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import Floats
from engine.concreteness import PromptRater
from engine.embed.loaded import Models
from engine.embed.stored import stored_array
from index_config.documents import PROMPTS, Documents
from index_config.errors import InputError
from index_config.manifest import Manifest, vector_space
from index_config.models import is_built_in, is_open_clip, public_name
from index_config.schema import MODEL_METADATA

WEIGHTS_METADATA, PROMPTS_METADATA = b"pictolex.weights", b"pictolex.prompts"


def export_metadata(manifest: Manifest, documents: Documents) -> dict[bytes, bytes]:
    """With the prompts' vectors, an import rates words alike even where the model is absent."""
    prompts = io.BytesIO()
    if documents.version(PROMPTS):
        np.save(prompts, stored_array(documents, PROMPTS))
    return {
        MODEL_METADATA: public_name(vector_space(manifest, documents)).encode(),
        WEIGHTS_METADATA: (manifest.weights or "").encode(),
        PROMPTS_METADATA: b64encode(prompts.getvalue()),
    }


@dataclass(frozen=True)
class Provenance:
    model: str
    weights: str | None = None
    prompts: Floats | None = None

    @classmethod
    def read(cls, metadata: Mapping[bytes, bytes], file: str) -> Self:
        try:
            model = metadata.get(MODEL_METADATA, b"").decode()
            weights = metadata.get(WEIGHTS_METADATA, b"").decode()
            saved = b64decode(metadata.get(PROMPTS_METADATA, b""))
            prompts = np.load(io.BytesIO(saved)).astype(np.float32) if saved else None
            if prompts is not None:
                PromptRater(prompts)
        except (ValueError, EOFError):
            raise InputError(f"What {file} says of its model is damaged.") from None
        return cls(model, weights or None, prompts)

    def allows(self, model: str, models: Models) -> bool:
        """Whether the vectors may be filed under this name."""
        if self.weights and (weights := models.weights_at_hand(model)):
            return weights == self.weights
        # A label takes the place of a model that would have to be loaded for its prompts.
        does_without = is_open_clip(self.model) and self.prompts is None and not is_built_in(model)
        return does_without or self.model in (model, public_name(model))
