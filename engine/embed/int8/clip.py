"""OpenAI's design of vision transformer in int8, without the seconds that importing torch takes."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from safetensors import safe_open

from engine.arrays import Bytes, Floats
from engine.embed.clip.files import ClipFiles
from engine.embed.hardware import embedding_cores
from engine.embed.int8 import kernels
from engine.embed.int8.tiles import COLUMNS, GROUP
from engine.embed.network_embedder import NetworkEmbedder

# At this speed the pause between batches would tell, were they smaller.
_LEAST_BATCH = 128
_PLAIN_SETTINGS = {"image_size", "patch_size", "width", "layers", "head_width"}
# Each linear layer of a block: the prefix of its weights, its LayerNorm, and its size in widths.
_LAYERS = (
    ("attn.in_proj_", "ln_1", 3, 1),
    ("attn.out_proj.", None, 1, 1),
    ("mlp.c_fc.", "ln_2", 4, 1),
    ("mlp.c_proj.", None, 1, 4),
)


def is_plain_clip(files: ClipFiles) -> bool:
    """Whether the configuration, and every weight's shape, are just what the kernels expect."""
    vision = files.settings["vision_cfg"]
    if not (
        files.settings.get("quick_gelu")
        and vision.keys() | {"head_width"} == _PLAIN_SETTINGS
        and all(type(value) is int and value > 0 for value in vision.values())
        and files.weights().suffix == ".safetensors"
    ):
        return False
    width, patch, side = vision["width"], vision["patch_size"], vision["image_size"]
    if side % patch or any(width % each for each in (COLUMNS, GROUP, vision.get("head_width", 64))):
        return False
    shapes = {
        "conv1.weight": [width, 3, patch, patch],
        "class_embedding": [width],
        "positional_embedding": [(side // patch) ** 2 + 1, width],
        "proj": [width, files.settings["embed_dim"]],
    }
    norms = ["ln_pre", "ln_post"]
    for block in map(_block_name, range(vision["layers"])):
        for name, norm, outputs, inputs in _LAYERS:
            shapes[f"{block}{name}weight"] = [outputs * width, inputs * width]
            shapes[f"{block}{name}bias"] = [outputs * width]
            norms += [block + norm] if norm else []
    shapes |= {f"{norm}.{part}": [width] for norm in norms for part in ("weight", "bias")}
    with safe_open(files.weights(), "numpy") as file:
        names = [name for name in file.offset_keys() if name.startswith("visual.")]
        found = {name.removeprefix("visual."): file.get_slice(name) for name in names}
        return {name: each.get_shape() for name, each in found.items()} == shapes and all(
            each.get_dtype() in ("F32", "F16") for each in found.values()
        )


class Int8ClipEmbedder(NetworkEmbedder):
    """For files that `is_plain_clip` accepts."""

    def __init__(self, files: ClipFiles) -> None:
        self._files, vision, cores = files, files.settings["vision_cfg"], embedding_cores()
        self._patch = vision["patch_size"]
        self._heads = vision["width"] // vision.get("head_width", 64)
        lanes = ThreadPoolExecutor(cores, "embed")
        with safe_open(files.weights(), "numpy") as file:
            self._load(file, lanes, vision["layers"])
        framing = files.framing(vision["image_size"])
        super().__init__(files.model, framing, len(self._projection), "cpu, int8", lanes, cores)
        self.batch_size = max(self.batch_size, _LEAST_BATCH)

    def _load(self, file: Any, lanes: ThreadPoolExecutor, depth: int) -> None:
        def read(name: str) -> Floats:
            return np.asarray(file.get_tensor(f"visual.{name}"), np.float32)

        def norm(name: str) -> Floats:
            return np.stack([read(f"{name}.weight"), read(f"{name}.bias")])

        def block(prefix: str) -> tuple[kernels.Layer, ...]:
            return tuple(
                kernels.quantised_layer(
                    read(f"{prefix}{name}weight"),
                    read(f"{prefix}{name}bias"),
                    norm(prefix + before) if before else kernels.NO_NORM,
                )
                for name, before, *_ in _LAYERS
            )

        blocks = lanes.map(block, map(_block_name, range(depth)))
        # The convolution is a product with raw pixels, once their scaling is moved into it.
        mean, deviation = (255 * np.array(each, np.float32) for each in self._files.levels)
        filters = read("conv1.weight").transpose(0, 2, 3, 1) / deviation
        self._filters = kernels.as_panels(filters.reshape(len(filters), -1))
        self._positions = read("positional_embedding").copy()
        self._positions[0] += read("class_embedding")
        self._positions[1:] -= (filters * mean).sum(axis=(1, 2, 3))
        self._first_norm, self._last_norm = norm("ln_pre"), norm("ln_post")
        self._projection = np.ascontiguousarray(read("proj").T)
        self._blocks = list(blocks)

    def _embed_part(self, pixels: Sequence[Bytes]) -> Floats:
        images, (tokens, width), patch = len(pixels), self._positions.shape, self._patch
        across = self.input_size // patch
        # The class token is a patch of zeros.
        patches = np.zeros((images, tokens, patch * patch * 3), np.float32)
        for image, own in zip(pixels, patches, strict=True):
            strips = image.reshape(across, patch, across, 3 * patch).swapaxes(1, 2)
            own[1:].reshape(strips.shape)[:] = strips
        rows = np.empty((images * tokens, width), np.float32)
        kernels.multiply(patches.reshape(len(rows), -1), self._filters, rows)
        rows.reshape(images, tokens, width)[:] += self._positions
        rows, room = kernels.normalised(rows, self._first_norm), kernels.aligned(4 * rows.size)
        for block in self._blocks:
            is_last = block is self._blocks[-1]
            rows = kernels.apply_block(block, rows, images, self._heads, is_last, room)
        rows = kernels.normalised(rows, self._last_norm)
        vectors: Floats = np.einsum("iw,dw->id", rows, self._projection)
        return vectors


def _block_name(depth: int) -> str:
    return f"transformer.resblocks.{depth}."
