"""Building one tower of an OpenCLIP model at a time, straight from its weights file."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from open_clip.factory import load_state_dict
from open_clip.model import _build_text_tower, _build_vision_tower
from torch import nn
from torch.overrides import TorchFunctionMode

Config = Mapping[str, Any]

_RANDOM_FILLS = frozenset({"normal_", "uniform_", "kaiming_uniform_", "trunc_normal_", "erfinv_"})


class _SkipRandomFills(TorchFunctionMode):
    """Saves the seconds spent drawing weights that the file then replaces.

    Unlike the meta device, it still computes the buffers that are not in the file.
    """

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Any,
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        if getattr(func, "__name__", "") in _RANDOM_FILLS:
            return args[0] if args else kwargs["tensor"]
        return func(*args, **kwargs)


def load_image_tower(config: Config, weights: Path) -> nn.Module:
    vision_config = {**config["vision_cfg"], "timm_model_pretrained": False}
    with _SkipRandomFills():
        tower = _build_vision_tower(
            config["embed_dim"], vision_config, config.get("quick_gelu", False)
        )
    return _filled(tower, _under("visual.", load_state_dict(str(weights))))


def load_text_tower(config: Config, weights: Path) -> nn.Module | None:
    """None if the file holds no text tower."""
    state = load_state_dict(str(weights))
    # The original CLIP layout keeps the text tower's weights at the top level.
    text_state = _under("text.", state) or {
        name: tensor for name, tensor in state.items() if not name.startswith(("visual.", "logit_"))
    }
    if not text_state:
        return None
    with _SkipRandomFills():
        tower = _build_text_tower(
            config["embed_dim"], config["text_cfg"], config.get("quick_gelu", False)
        )
    return _filled(tower, text_state)


def _under(prefix: str, state: Mapping[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    return {name.removeprefix(prefix): state[name] for name in state if name.startswith(prefix)}


def _filled(tower: nn.Module, state: Mapping[str, torch.Tensor]) -> nn.Module:
    try:
        # Strict, so that no weight is left unset; assigned, so that a mapped file is not copied.
        tower.load_state_dict(state, strict=True, assign=True)
    except RuntimeError as error:
        raise ValueError("its weights do not match its configuration") from error
    return tower.float().eval().requires_grad_(False)
