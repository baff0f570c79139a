"""An OpenCLIP model's configuration and text tower. Only running the tower imports torch."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.embed.images.framing import Framing, resampling, square_side
from engine.embed.model_files import ModelFiles
from index_config.models import DEFAULT_MODEL

# The default model's vectors for the texts that every new index asks for, as `run_text_tower` gave
# them: the arrays `texts` and `vectors`. Computing them takes as long as embedding 500 images.
KEPT_TEXTS = Path(__file__).with_name("default_texts.npz")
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
        document = json.loads(self.config().read_bytes())
        self.settings, stated = document["model_cfg"], document.get("preprocess_cfg") or {}
        self._steps = _USUAL_STEPS | {key: each for key, each in stated.items() if each is not None}
        self.levels = self._steps["mean"], self._steps["std"]

    def framing(self, image_size: object) -> Framing:
        steps, side = self._steps, square_side(image_size)
        filtering = resampling(steps["interpolation"])
        return Framing(side, steps["resize_mode"], filtering, steps["fill_color"])

    def embed_text(self, texts: Sequence[str]) -> Floats | None:
        if self.model == DEFAULT_MODEL:
            with np.load(KEPT_TEXTS) as kept:
                if kept["texts"].tolist() == list(texts):
                    return np.asarray(kept["vectors"])
        return self.run_text_tower(texts)

    def run_text_tower(self, texts: Sequence[str]) -> Floats | None:
        from engine.embed.clip.text import load_clip_text

        encoder = load_clip_text(self)
        return encoder.embed(texts) if encoder else None
