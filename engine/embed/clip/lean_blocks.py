"""OpenCLIP's vision transformer with the work that inference does not need taken out."""

from typing import cast

import torch
from open_clip.transformer import QuickGELU, ResidualAttentionBlock, VisionTransformer
from torch import nn
from torch.nn import functional

# QuickGELU is x * sigmoid(this * x).
_QUICK_GELU_SLOPE = 1.702


def make_lean(tower: nn.Module) -> None:
    """Swap in equivalent, faster blocks. A tower of any other design is left as it is."""
    if type(tower) is not VisionTransformer:
        return
    blocks = cast(nn.ModuleList, tower.get_submodule("transformer.resblocks"))
    if not all(_is_plain(block) for block in blocks):
        return
    reads_class_token = tower.pool_type == "tok" and tower.attn_pool is None
    for depth, block in enumerate(blocks):
        is_last = depth == len(blocks) - 1
        blocks[depth] = _LeanBlock(block, class_token_only=reads_class_token and is_last)


def _is_plain(block: nn.Module) -> bool:
    return type(block) is ResidualAttentionBlock and isinstance(block.ls_1, nn.Identity)


class _LeanBlock(nn.Module):
    def __init__(self, block: ResidualAttentionBlock, class_token_only: bool) -> None:
        super().__init__()
        self.class_token_only = class_token_only
        self.heads = block.attn.num_heads
        self.attention_norm, self.mlp_norm = block.ln_1, block.ln_2
        self.query_key_value = _linear(block.attn.in_proj_weight, block.attn.in_proj_bias)
        self.merge_heads = block.attn.out_proj
        widen, activation, narrow = block.mlp
        if isinstance(activation, QuickGELU):
            # With the slope moved into the weights, three passes over memory become one.
            widen = _linear(widen.weight * _QUICK_GELU_SLOPE, widen.bias * _QUICK_GELU_SLOPE)
            activation = nn.SiLU(inplace=True)
            narrow = _linear(narrow.weight / _QUICK_GELU_SLOPE, narrow.bias)
        self.mlp = nn.Sequential(widen, activation, narrow)

    def forward(self, tokens: torch.Tensor, attn_mask: None = None) -> torch.Tensor:
        projected = self.query_key_value(self.attention_norm(tokens))
        query, key, value = projected.unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        if self.class_token_only:
            tokens, query = tokens[:, :1], query[:, :, :1]
        attended = functional.scaled_dot_product_attention(query, key, value)
        tokens = self.merge_heads(attended.transpose(1, 2).flatten(2)).add_(tokens)
        return tokens.add_(self.mlp(self.mlp_norm(tokens)))


def _linear(weight: torch.Tensor, bias: torch.Tensor) -> nn.Linear:
    layer = nn.Linear(weight.shape[1], weight.shape[0], device="meta")
    layer.weight = nn.Parameter(weight, requires_grad=False)
    layer.bias = nn.Parameter(bias, requires_grad=False)
    return layer
