"""Running an image network with torch, on any device and in any precision."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from engine.arrays import Bytes, Floats
from engine.embed.hardware import MOST_CORES, choose_precision
from engine.embed.images.framing import Framing
from engine.embed.lanes import start_lanes
from engine.embed.network_embedder import NetworkEmbedder, loading
from engine.kernels.device import choose_device


@dataclass(frozen=True)
class Tower:
    """An image network, and how its input is prepared. `mean` and `deviation` are from 0 to 1."""

    network: nn.Module
    dimension: int
    framing: Framing
    mean: Sequence[float]
    deviation: Sequence[float]


class TorchEmbedder(NetworkEmbedder):
    """An `Embedder` for the tower that a subclass loads."""

    def __init__(self, model: str) -> None:
        self._model, self._device = model, choose_device()
        precision = choose_precision(self._device, model)
        self._float_type = torch.float32 if precision == "int8" else getattr(torch, precision)
        with loading(model):
            tower = self._load()
            self._mean, self._deviation = (
                255 * torch.tensor(levels, device=self._device).view(-1, 1, 1)
                for levels in (tower.mean, tower.deviation)
            )
            if precision == "int8":
                from engine.embed.int8.modules import quantise_linear_layers

                quantise_linear_layers(tower.network)
            self._tower = tower.network.to(self._device, self._float_type)
        cores = min(torch.get_num_threads(), MOST_CORES)
        lanes = start_lanes(cores) if self._device == "cpu" else None
        description = f"{self._device}, {precision}"
        super().__init__(model, tower.framing, tower.dimension, description, lanes, cores)

    def _load(self) -> Tower:
        raise NotImplementedError

    def _is_better_whole(self, images: int) -> bool:
        # Outside a lane, torch shares each operation among all cores.
        return images < self._cores

    @torch.inference_mode()
    def _embed_part(self, pixels: Sequence[Bytes]) -> Floats:
        images = torch.from_numpy(np.stack(pixels)).to(self._device).permute(0, 3, 1, 2)
        images = images.contiguous().float().sub_(self._mean).div_(self._deviation)
        return pooled(self._tower(images.to(self._float_type))).float().cpu().numpy()


def pooled(output: torch.Tensor | tuple[torch.Tensor, ...]) -> torch.Tensor:
    """A tower's embeddings, without the tokens that captioning models return beside them."""
    return output[0] if isinstance(output, tuple) else output
