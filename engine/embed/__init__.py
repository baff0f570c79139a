"""Turning pictures into vectors. Importing this package loads neither torch nor Pillow."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from engine.arrays import Bytes, Floats
from engine.progress import Progress, silent
from index_config.documents import Documents
from index_config.errors import ModelError
from index_config.models import (
    COLOUR_MODELS,
    MODEL_CHOICES,
    PINS,
    TIMM_PREFIX,
    is_open_clip,
    sift_codewords,
)

if TYPE_CHECKING:
    from PIL.Image import Image

__all__ = [
    "Embedder",
    "NotOpenClipError",
    "TextEncoder",
    "load_embedder",
    "load_text_encoder",
    "weights_of",
]


class NotOpenClipError(ModelError):
    """The model was found, and is of another kind."""


class Embedder(Protocol):
    """A loaded model."""

    input_size: int
    """The side, in pixels, of the square that the model sees."""
    batch_size: int
    """How many images to pass to `embed` for full speed. Any number works."""
    description: str
    """Device and precision, such as "cpu, bfloat16"."""

    def prepare(self, image: Image) -> Bytes:
        """What `embed` needs of an image, such as its resized pixels. Thread-safe."""

    def embed(self, pixels: Sequence[Bytes]) -> Floats:
        """One unit row for each prepared image."""


class TextEncoder(Protocol):
    """A loaded text tower."""

    def embed(self, texts: Sequence[str], progress: Progress = silent) -> Floats:
        """One unit row for each text, to be compared with the same model's rows for images."""


def load_text_encoder(model: str) -> TextEncoder | None:
    """Load a model's text tower alone, by its resolved name. None if it has no usable one."""
    if not is_open_clip(model):
        return None
    from engine.embed.clip.files import ClipFiles
    from engine.embed.clip.text import load_clip_text
    from engine.embed.network_embedder import loading

    with loading(model):
        return load_clip_text(ClipFiles(model))


def weights_of(model: str) -> str | None:
    """A digest of a model's weights, which are downloaded if need be. None if it has none."""
    if not (is_open_clip(model) or model.startswith(TIMM_PREFIX)):
        return None
    from engine.embed.clip.files import ClipFiles
    from engine.embed.digests import digest, file_sha256
    from engine.embed.network_embedder import loading

    with loading(model):
        if not is_open_clip(model):
            from engine.embed.timm_embedder import timm_files

            return digest(file_sha256(timm_files(model)[1]))
        files = ClipFiles(model)
        found = files.weights_digest()
        if model in PINS and found != PINS[model].weights:
            raise ValueError(f"{files.weights().parent} does not hold its files: delete it")
    return found


def load_embedder(model: str, documents: Documents | None = None) -> Embedder:
    """Load a model by its resolved name, downloading it if it is not cached.

    `documents` are those of the index, where SIFT keeps its codebook.
    """
    if is_open_clip(model):
        return _load_open_clip(model)
    if model.startswith(TIMM_PREFIX):
        from engine.embed.timm_embedder import TimmEmbedder

        return TimmEmbedder(model)
    if model in COLOUR_MODELS:
        from engine.embed.colour import ColourEmbedder

        return ColourEmbedder()
    if documents and (codewords := sift_codewords(model)) is not None:
        from engine.embed.sift import SiftEmbedder

        return SiftEmbedder(codewords, documents)
    raise ModelError(
        f'"{model}" is not a model that can embed images. If it names your own embedder, give '
        f"that object in Python: Index(path, model=embedder). Otherwise use {MODEL_CHOICES}."
    )


def _load_open_clip(model: str) -> Embedder:
    from engine.embed.clip.files import ClipFiles
    from engine.embed.hardware import choose_precision
    from engine.embed.network_embedder import loading
    from engine.kernels.device import choose_device

    if choose_precision(choose_device(), model) == "int8":
        from engine.embed.int8.clip import Int8ClipEmbedder, is_plain_clip

        with loading(model):
            if is_plain_clip(files := ClipFiles(model)):
                return Int8ClipEmbedder(files)
    from engine.embed.clip.embedder import OpenClipEmbedder

    return OpenClipEmbedder(model)
