"""int8 for any torch model: its linear layers are swapped one by one."""

import numpy as np
import torch
from torch import nn

from engine.embed.int8.kernels import apply_layer, quantised_layer
from engine.embed.int8.tiles import COLUMNS, GROUP


def quantise_linear_layers(module: nn.Module) -> None:
    """Replace the linear layers inside the transformer blocks under `module`."""
    for path, layer in list(module.named_modules()):
        if "blocks." in path and type(layer) is nn.Linear and _fits_tiles(layer):
            module.set_submodule(path, _Int8Linear(layer))


def _fits_tiles(layer: nn.Linear) -> bool:
    return layer.in_features % GROUP == 0 and layer.out_features % COLUMNS == 0


class _Int8Linear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.outputs, weight = layer.out_features, layer.weight.detach().contiguous()
        bias = torch.zeros(self.outputs) if layer.bias is None else layer.bias.detach()
        self.layer = quantised_layer(weight.numpy(), bias.numpy())

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.contiguous().view(-1, inputs.shape[-1]).numpy()
        out = np.empty((len(rows), self.outputs), np.float32)
        apply_layer(self.layer, rows, False, out, False)
        return torch.from_numpy(out).view(*inputs.shape[:-1], -1)
