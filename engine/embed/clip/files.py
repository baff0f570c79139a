"""An OpenCLIP model's files and configuration, which can be read without torch."""

import json
from typing import Any

from engine.embed.digests import digest, file_sha256
from engine.embed.images.framing import Framing, resampling, square_side
from engine.embed.model_files import ModelFiles
from index_config.models import PINS

_USUAL_STEPS: dict[str, Any] = {
    "mean": (0.48145466, 0.4578275, 0.40821073),
    "std": (0.26862954, 0.26130258, 0.27577711),
    "interpolation": "bicubic",
    "resize_mode": "shortest",
    "fill_color": 0,
}


class ClipFiles(ModelFiles):
    """`settings` is the `model_cfg`. `levels` are the pixels' mean and deviation, from 0 to 1."""

    def __init__(self, model: str) -> None:
        super().__init__(model)
        if model in PINS and not self.is_cached():
            self._use_cached_equal(PINS[model].weights)
        self._read_config()

    def framing(self, image_size: object) -> Framing:
        steps, side = self._steps, square_side(image_size)
        filtering = resampling(steps["interpolation"])
        return Framing(side, steps["resize_mode"], filtering, steps["fill_color"])

    def weights_digest(self) -> str:
        """Of the weights, and of the settings that also decide a picture's vector."""
        steps = {key: self._steps[key] for key in _USUAL_STEPS}
        design = self.settings["vision_cfg"], bool(self.settings.get("quick_gelu"))
        return digest(file_sha256(self.weights()), design, steps)

    def _use_cached_equal(self, weights: str) -> None:
        """Another commit with the same weights, as an earlier download may be, does as well."""
        pinned = self.revision
        for revision in self.cached_revisions():
            self.revision = revision
            if self.is_cached():
                self._read_config()
                if self.weights_digest() == weights:
                    return
        self.revision = pinned

    def _read_config(self) -> None:
        document = json.loads(self.config().read_bytes())
        self.settings, stated = document["model_cfg"], document.get("preprocess_cfg") or {}
        self._steps = _USUAL_STEPS | {key: each for key, each in stated.items() if each is not None}
        self.levels = self._steps["mean"], self._steps["std"]
