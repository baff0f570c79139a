"""The OpenCLIP back end."""

import json
from collections.abc import Sequence

import numpy as np
import torch
from open_clip.transform import PreprocessCfg, merge_preprocess_dict

from engine.arrays import Floats
from engine.embed.framing import Framing, resampling, square_side
from engine.embed.lean_blocks import make_lean
from engine.embed.model_files import ModelFiles
from engine.embed.tokenizer import tokenize
from engine.embed.torch_embedder import TorchEmbedder, Tower, pooled
from engine.embed.towers import load_image_tower, load_text_tower


class OpenClipEmbedder(TorchEmbedder):
    """Holds only the image tower in memory."""

    def embed_text(self, texts: Sequence[str]) -> Floats | None:
        text_config = self._config.get("text_cfg")
        if not text_config:
            return None
        with self._loading():
            tokens = tokenize(texts, text_config, self._files)
            tower = None if tokens is None else load_text_tower(self._config, self._files.weights())
        if tower is None:
            return None
        if not texts:
            return np.empty((0, self.dimension), np.float32)
        with torch.inference_mode():
            return self._checked(pooled(tower(tokens)).numpy())

    def _load(self) -> Tower:
        self._files = ModelFiles(self._model)
        document = json.loads(self._files.config().read_bytes())
        self._config = document["model_cfg"]
        network = load_image_tower(self._config, self._files.weights())
        make_lean(network)
        steps = merge_preprocess_dict(PreprocessCfg(), document.get("preprocess_cfg"))
        framing = Framing(
            square_side(network.image_size),
            steps["resize_mode"],
            resampling(steps["interpolation"]),
            steps["fill_color"],
        )
        return Tower(network, self._config["embed_dim"], framing, steps["mean"], steps["std"])
