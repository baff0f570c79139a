"""Turning pictures into vectors. Importing this package loads neither torch nor Pillow."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from engine.arrays import Bytes, Floats
from index_config.errors import ModelError
from index_config.models import MODEL_PRESETS, is_open_clip

if TYPE_CHECKING:
    from PIL.Image import Image

__all__ = ["Embedder", "load_embedder"]


class Embedder(Protocol):
    """A loaded model."""

    dimension: int
    input_size: int
    """The side, in pixels, of the square that the model sees."""
    batch_size: int
    """How many images to pass to `embed` for full speed. Any number works."""
    description: str
    """Device and precision, such as "cpu, bfloat16"."""

    def prepare(self, image: Image) -> Bytes:
        """The model's own resize and crop, as height x width x 3. Safe to call from threads."""

    def embed(self, pixels: Sequence[Bytes]) -> Floats:
        """One unit row for each prepared image."""

    def embed_text(self, texts: Sequence[str]) -> Floats | None:
        """One unit row for each text, or None if the model has no usable text tower.

        The tower is loaded for this call and dropped after it.
        """


def load_embedder(model: str) -> Embedder:
    """Load a model by its resolved name, downloading it if it is not cached."""
    if not is_open_clip(model):
        raise ModelError(
            f'"{model}" is not a model that can embed images: use '
            f"{', '.join(MODEL_PRESETS)}, hf-hub:OWNER/NAME or local-dir:FOLDER."
        )
    from engine.embed.open_clip_embedder import OpenClipEmbedder

    return OpenClipEmbedder(model)
