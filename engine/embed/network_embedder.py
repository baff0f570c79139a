"""What the neural back ends share: batches, and the handling of a bad model."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager

import numpy as np
from PIL import Image

from engine.arrays import Bytes, Floats, unit_rows
from engine.embed.images.framing import Framing
from index_config.errors import ModelError

_LANE_BATCH = 8
_ACCELERATOR_BATCH = 128


class NetworkEmbedder:
    """An `Embedder`. On a CPU, each of the `cores` threads of `lanes` embeds its own few images."""

    def __init__(
        self,
        model: str,
        framing: Framing,
        dimension: int,
        description: str,
        lanes: Executor | None,
        cores: int,
    ) -> None:
        self._model, self._framing, self._lanes, self._cores = model, framing, lanes, cores
        self.dimension, self.input_size, self.description = dimension, framing.side, description
        # Two parts a lane, so that a lane that was held up is not waited for at length.
        self.batch_size = 2 * _LANE_BATCH * cores if lanes else _ACCELERATOR_BATCH

    def prepare(self, image: Image.Image) -> Bytes:
        return self._framing.apply(image)

    def embed(self, pixels: Sequence[Bytes]) -> Floats:
        if len(pixels) == 0:
            return np.empty((0, self.dimension), np.float32)
        if self._lanes is None or self._is_better_whole(len(pixels)):
            vectors = [self._embed_part(part) for part in _parts(pixels, self.batch_size)]
        else:
            size = min(_LANE_BATCH, -(-len(pixels) // self._cores))
            vectors = list(self._lanes.map(self._embed_part, _parts(pixels, size)))
        return checked(np.concatenate(vectors), self._model, self.description)

    def _is_better_whole(self, images: int) -> bool:
        return images == 1

    def _embed_part(self, pixels: Sequence[Bytes]) -> Floats:
        raise NotImplementedError


def checked(vectors: Floats, model: str, description: str) -> Floats:
    """The vectors as unit rows."""
    if not (np.isfinite(vectors).all() and vectors.any(axis=1).all()):
        raise ModelError(
            f"The model {model} gave a zero or non-finite vector "
            f"({description}): check its weights, or set PICTOLEX_PRECISION=float32."
        )
    return unit_rows(vectors)


@contextmanager
def loading(model: str) -> Iterator[None]:
    """A bad model can fail in any of five libraries; the user needs one line."""
    try:
        yield
    except ModelError:
        raise
    except Exception as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        if isinstance(error, KeyError):
            reason = f"its configuration lacks {reason}"
        raise ModelError(f"Cannot load the model {model}: {reason}.") from error


def _parts(pixels: Sequence[Bytes], size: int) -> list[Sequence[Bytes]]:
    return [pixels[start : start + size] for start in range(0, len(pixels), size)]
