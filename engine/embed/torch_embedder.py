"""What the neural back ends share: devices, batches and the handling of a bad model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image
from torch import nn

from engine.arrays import Bytes, Floats, unit_rows
from engine.embed.framing import Framing
from engine.embed.hardware import FLOAT_TYPES, choose_device, choose_precision
from engine.embed.int8 import quantise_linear_layers
from engine.embed.lanes import start_lanes
from index_config.errors import ModelError

_LANE_BATCH = 8
_MOST_LANES = 32
_ACCELERATOR_BATCH = 128


@dataclass(frozen=True)
class Tower:
    """An image network, and how its input is prepared. `mean` and `deviation` are from 0 to 1."""

    network: nn.Module
    dimension: int
    framing: Framing
    mean: Sequence[float]
    deviation: Sequence[float]


class TorchEmbedder:
    """An `Embedder` for the tower that a subclass loads."""

    def __init__(self, model: str) -> None:
        self._model, self._device = model, choose_device()
        precision = choose_precision(self._device, model)
        self._float_type = FLOAT_TYPES[precision]
        with self._loading():
            tower = self._load()
            self._mean, self._deviation = (
                255 * torch.tensor(levels, device=self._device).view(-1, 1, 1)
                for levels in (tower.mean, tower.deviation)
            )
            if precision == "int8":
                quantise_linear_layers(tower.network)
            self._tower = tower.network.to(self._device, self._float_type)
        self._framing, self.dimension = tower.framing, tower.dimension
        self.input_size = self._framing.side
        self._lane_count = min(torch.get_num_threads(), _MOST_LANES)
        self._lanes = start_lanes(self._lane_count) if self._device.type == "cpu" else None
        # Two parts a lane, so that a lane that was held up is not waited for at length.
        self.batch_size = 2 * _LANE_BATCH * self._lane_count if self._lanes else _ACCELERATOR_BATCH
        self.description = f"{self._device}, {precision}"

    def prepare(self, image: Image.Image) -> Bytes:
        return self._framing.apply(image)

    def embed(self, pixels: Sequence[Bytes]) -> Floats:
        if len(pixels) == 0:
            return np.empty((0, self.dimension), np.float32)
        if self._lanes is None or len(pixels) < self._lane_count:
            vectors = [self._embed_part(part) for part in _parts(pixels, self.batch_size)]
        else:
            part_size = min(_LANE_BATCH, len(pixels) // self._lane_count)
            vectors = list(self._lanes.map(self._embed_part, _parts(pixels, part_size)))
        return self._checked(np.concatenate(vectors))

    def embed_text(self, texts: Sequence[str]) -> Floats | None:
        return None

    def _load(self) -> Tower:
        raise NotImplementedError

    @torch.inference_mode()
    def _embed_part(self, pixels: Sequence[Bytes]) -> Floats:
        images = torch.from_numpy(np.stack(pixels)).to(self._device).permute(0, 3, 1, 2)
        images = images.contiguous().float().sub_(self._mean).div_(self._deviation)
        return pooled(self._tower(images.to(self._float_type))).float().cpu().numpy()

    def _checked(self, vectors: Floats) -> Floats:
        if not (np.isfinite(vectors).all() and vectors.any(axis=1).all()):
            raise ModelError(
                f"The model {self._model} gave a zero or non-finite vector "
                f"({self.description}): check its weights, or set PICTOLEX_PRECISION=float32."
            )
        return unit_rows(vectors)

    @contextmanager
    def _loading(self) -> Iterator[None]:
        """A bad model can fail in any of five libraries; the user needs one line."""
        try:
            yield
        except ModelError:
            raise
        except Exception as error:
            reason = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
            if isinstance(error, KeyError):
                reason = f"its configuration lacks {reason}"
            raise ModelError(f"Cannot load the model {self._model}: {reason}.") from error


def pooled(output: torch.Tensor | tuple[torch.Tensor, ...]) -> torch.Tensor:
    """A tower's embeddings, without the tokens that captioning models return beside them."""
    return output[0] if isinstance(output, tuple) else output


def _parts(pixels: Sequence[Bytes], size: int) -> list[Sequence[Bytes]]:
    return [pixels[start : start + size] for start in range(0, len(pixels), size)]
