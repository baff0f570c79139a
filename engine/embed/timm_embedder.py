"""The timm back end: an ImageNet classifier's last hidden layer, as in the paper's baseline."""

from pathlib import Path

import timm
from timm.models._pretrained import PretrainedCfg

from engine.embed.images.framing import Framing, resampling, square_side
from engine.embed.model_files import ModelFiles
from engine.embed.torch_embedder import TorchEmbedder, Tower
from index_config.models import TIMM_PREFIX

_WEIGHT_NAMES = ("model.safetensors", "pytorch_model.bin")


def timm_files(model: str) -> tuple[PretrainedCfg, Path]:
    """A model's configuration and its weights."""
    name = model.removeprefix(TIMM_PREFIX)
    if not timm.is_model(name):
        raise ValueError("timm has no such model; try timm:resnet50.a1_in1k")
    config = timm.get_pretrained_cfg(name)
    weights = config and config.hf_hub_id and ModelFiles(f"hf-hub:{config.hf_hub_id}")
    if not config or not weights or not (file := weights.find(*_WEIGHT_NAMES)):
        raise ValueError("timm publishes no weights for it")
    return config, file


class TimmEmbedder(TorchEmbedder):
    def _load(self) -> Tower:
        name, (config, file) = self._model.removeprefix(TIMM_PREFIX), timm_files(self._model)
        network = timm.create_model(
            name, pretrained=True, pretrained_cfg_overlay={"file": str(file)}, num_classes=0
        )
        side = square_side(config.input_size[1:])
        framing = Framing(
            side,
            "squash" if config.crop_mode == "squash" else "shortest",
            resampling(config.interpolation),
            margin=int(side / config.crop_pct) - side,
        )
        dimension = getattr(network, "head_hidden_size")  # noqa: B009
        return Tower(network.eval(), dimension, framing, config.mean, config.std)
