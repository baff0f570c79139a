"""The OpenCLIP back end."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from open_clip.transform import PreprocessCfg, merge_preprocess_dict
from PIL import Image

from engine.arrays import Bytes, Floats, unit_rows
from engine.embed.framing import Framing
from engine.embed.hardware import FLOAT_TYPES, choose_device, choose_precision
from engine.embed.int8 import quantise_linear_layers
from engine.embed.lanes import start_lanes
from engine.embed.lean_blocks import make_lean
from engine.embed.model_files import ModelFiles
from engine.embed.tokenizer import tokenize
from engine.embed.towers import load_image_tower, load_text_tower, pooled
from index_config.errors import ModelError

_LANE_BATCH = 8
_MOST_LANES = 32
_ACCELERATOR_BATCH = 128


class OpenClipEmbedder:
    """An `Embedder` that holds only the image tower in memory."""

    def __init__(self, model: str) -> None:
        self._device = choose_device()
        precision = choose_precision(self._device, model)
        self._float_type = FLOAT_TYPES[precision]
        self._files = ModelFiles(model)
        with self._loading():
            document = json.loads(self._files.config().read_bytes())
            self._config = document["model_cfg"]
            tower = load_image_tower(self._config, self._files.weights())
            preprocess = merge_preprocess_dict(PreprocessCfg(), document.get("preprocess_cfg"))
            self._framing = Framing(
                _square_side(tower.image_size),
                preprocess["resize_mode"],
                Image.Resampling.BILINEAR
                if preprocess["interpolation"] == "bilinear"
                else Image.Resampling.BICUBIC,
                preprocess["fill_color"],
            )
            self._mean, self._deviation = (
                255 * torch.tensor(preprocess[key], device=self._device).view(-1, 1, 1)
                for key in ("mean", "std")
            )
            make_lean(tower)
            if precision == "int8":
                quantise_linear_layers(tower)
            self._tower = tower.to(self._device, self._float_type)
        self.dimension: int = self._config["embed_dim"]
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

    @torch.inference_mode()
    def _embed_part(self, pixels: Sequence[Bytes]) -> Floats:
        images = torch.from_numpy(np.stack(pixels)).to(self._device).permute(0, 3, 1, 2)
        images = images.contiguous().float().sub_(self._mean).div_(self._deviation)
        return pooled(self._tower(images.to(self._float_type))).float().cpu().numpy()

    def _checked(self, vectors: Floats) -> Floats:
        if not (np.isfinite(vectors).all() and vectors.any(axis=1).all()):
            raise ModelError(
                f"The model {self._files.model} gave a zero or non-finite vector "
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
            raise ModelError(f"Cannot load the model {self._files.model}: {reason}.") from error


def _parts(pixels: Sequence[Bytes], size: int) -> list[Sequence[Bytes]]:
    return [pixels[start : start + size] for start in range(0, len(pixels), size)]


def _square_side(image_size: object) -> int:
    match image_size:
        case int(side):
            return side
        case (int(height), int(width)) if height == width:
            return height
    raise ValueError(f"its input, {image_size}, is not square")
