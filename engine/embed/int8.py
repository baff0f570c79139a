"""Linear layers in 8-bit integers, for x86 CPUs without bfloat16.

A few huge activations make plain rounding lose the rest. So inputs and weights are first turned by
the same orthogonal matrix, which leaves their product alone and spreads each outlier over a group
of channels. Every token has its own scale, so images in a batch do not affect each other.
"""

import torch
from torch import nn

_GROUP = 32
# AVX2 adds two byte products in 16 bits, and 2 * 255 * 64 is the most that fits.
_WEIGHT_LIMIT = 64
_INPUT_LIMIT = 127
_INPUT_ZERO = 128


def quantise_linear_layers(module: nn.Module) -> None:
    """Replace the linear layers inside the transformer blocks under `module`."""
    rotation = _rotation()
    for path, layer in list(module.named_modules()):
        if "blocks." in path and type(layer) is nn.Linear and layer.in_features % _GROUP == 0:
            module.set_submodule(path, _Int8Linear(layer, rotation))


def _rotation() -> torch.Tensor:
    """A Hadamard matrix with rows negated so that equal inputs do not pile up in one channel."""
    matrix = torch.ones(1, 1)
    while len(matrix) < _GROUP:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    signs = torch.tensor([(-1.0) ** (row & row >> 1).bit_count() for row in range(_GROUP)])
    return signs[:, None] * matrix / torch.tensor(_GROUP).sqrt()


class _Int8Linear(nn.Module):
    def __init__(self, layer: nn.Linear, rotation: torch.Tensor) -> None:
        super().__init__()
        self.rotation = rotation
        weight, steps = self._rotated_with_steps(layer.weight, _WEIGHT_LIMIT)
        levels = weight.div_(steps).round_().to(torch.int8)
        self.packed_weight = torch.ops.onednn.qlinear_prepack(levels, None)
        self.weight_steps = steps.flatten()
        self.weight_zeros = torch.zeros(layer.out_features, dtype=torch.int64)
        # The cast to bytes truncates, so the added half makes it round.
        self.offsets = torch.full((layer.in_features,), _INPUT_ZERO + 0.5)
        self.bias = torch.zeros(layer.out_features) if layer.bias is None else layer.bias.detach()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows, steps = self._rotated_with_steps(inputs, _INPUT_LIMIT)
        levels = torch.addcmul(self.offsets, rows, steps.reciprocal(), out=rows).to(torch.uint8)
        products = torch.ops.onednn.qlinear_pointwise(
            levels,
            x_scale=1.0,
            x_zero_point=_INPUT_ZERO,
            qw=self.packed_weight,
            w_scale=self.weight_steps,
            w_zero_point=self.weight_zeros,
            bias=None,
            output_scale=1.0,
            output_zero_point=0,
            output_dtype=torch.float32,
            post_op_name="none",
            post_op_args=[],
            post_op_algorithm="",
        )
        return torch.addcmul(self.bias, products, steps, out=products).view(*inputs.shape[:-1], -1)

    def _rotated_with_steps(
        self, values: torch.Tensor, limit: int
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Rotated rows, and for each the step that puts its largest entry at `limit`."""
        rows = (values.reshape(-1, _GROUP) @ self.rotation).view(-1, values.shape[-1])
        largest = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
        return rows, largest.clamp_(min=1e-12) / limit
