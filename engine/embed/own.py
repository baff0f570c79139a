"""A user's own object as a model."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from engine.arrays import Bytes, Floats, unit_rows
from engine.embed.digests import digest
from engine.progress import Progress, silent
from index_config.errors import ModelError
from index_config.models import is_built_in
from index_config.schema import MAX_DIMENSION

if TYPE_CHECKING:
    from PIL.Image import Image

_USUAL_INPUT_SIZE, _USUAL_BATCH = 512, 32


class Model(Protocol):
    """What `Index(path, model=...)` and `Index.ingest` need of your own embedder.

    It may also have:

    - `embed_text(texts)`, which gives a row for each string, in the same space as the pictures;
    - `weights`, a string that changes when they do, so that an index can refuse other ones;
    - `batch_size`, the most pictures or texts to be given at once (32);
    - `input_size`: a large picture is shrunk, but its shorter side not below this (512).
    """

    @property
    def name(self) -> str:
        """What the index records, and asks for again."""

    def embed(self, images: list[Image], /) -> Any:
        """An array or tensor with a row, of any length but zero, for each upright RGB picture."""


class OwnEmbedder:
    """An `Embedder`, which checks what the user's object gives."""

    description = "your own embedder"

    def __init__(self, model: Model) -> None:
        name = getattr(model, "name", None)
        if isinstance(model, type) or not (
            isinstance(name, str) and name.strip() and callable(getattr(model, "embed", None))
        ):
            raise ModelError(
                "A model is a name, or an object (not a class) with a `name` string and a method "
                "embed(images) that gives an array with a row for each PIL image."
            )
        self.model, self.name = model, name.strip()
        if is_built_in(self.name):
            raise ModelError(f'"{self.name}" names a built-in model: give your own another name.')
        self.input_size = self._count("input_size", _USUAL_INPUT_SIZE)
        self.batch_size = self._count("batch_size", _USUAL_BATCH)

    @property
    def weights(self) -> str | None:
        stated = getattr(self.model, "weights", None)
        return digest(self.name, stated) if isinstance(stated, str) else None

    def text_encoder(self) -> OwnTextEncoder | None:
        embed_text = getattr(self.model, "embed_text", None)
        return OwnTextEncoder(self.name, embed_text, self.batch_size) if embed_text else None

    def prepare(self, image: Image) -> Bytes:
        # Many pictures wait their turn at once, which at full size would take gigabytes.
        return np.asarray(image.reduce(max(1, min(image.size) // self.input_size)))

    def embed(self, pixels: Sequence[Bytes]) -> Floats:
        from PIL.Image import fromarray

        given = self.model.embed([fromarray(each) for each in pixels])
        return _rows(given, len(pixels), f'embed() of the model "{self.name}"')

    def _count(self, attribute: str, usual: int) -> int:
        count = getattr(self.model, attribute, usual)
        if not isinstance(count, int | np.integer) or count < 1:
            raise ModelError(
                f'The {attribute} of the model "{self.name}" is {count!r}, not a positive integer.'
            )
        return int(count)


class OwnTextEncoder:
    """A `TextEncoder`."""

    def __init__(self, name: str, embed_text: Callable[[list[str]], Any], batch: int) -> None:
        self._embed_text, self._batch = embed_text, batch
        self._called = f'embed_text() of the model "{name}"'

    def embed(self, texts: Sequence[str], progress: Progress = silent) -> Floats:
        parts = []
        for start in range(0, len(texts), self._batch):
            some = list(texts[start : start + self._batch])
            parts.append(_rows(self._embed_text(some), len(some), self._called))
            progress("Embedding texts", start + len(some), len(texts))
        return np.concatenate(parts) if parts else np.empty((0, 0), np.float32)


def _rows(given: Any, count: int, called: str) -> Floats:
    if hasattr(given, "detach"):
        given = given.detach().cpu().float()
    try:
        rows = np.asarray(given, np.float64)
    except (TypeError, ValueError):
        raise ModelError(f"{called} gave a {type(given).__name__}, not rows of numbers.") from None
    if rows.ndim != 2 or len(rows) != count or not 0 < rows.shape[1] <= MAX_DIMENSION:
        found = "None" if given is None else f"an array of shape {rows.shape}"
        raise ModelError(
            f"{called} gave {found}, where ({count}, N) is needed, with N from 1 to "
            f"{MAX_DIMENSION:,}."
        )
    if not (np.isfinite(rows).all() and rows.any(axis=1).all()):
        raise ModelError(f"{called} gave a zero or non-finite vector, which has no direction.")
    return unit_rows(rows)
