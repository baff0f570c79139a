"""Fitting a picture to a model's square input, as OpenCLIP's own transform does."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from engine.arrays import Bytes
from engine.embed.images.resize import resized

# Past this ratio of sides, resizing the whole picture before cropping it wastes real memory.
_LONGEST_RESIZED_WHOLE = 8
_PIXELS_WORTH_COPYING = range(100_000, 8_000_000)


@dataclass(frozen=True)
class Framing:
    """`mode` is OpenCLIP's `resize_mode`: "shortest" crops, "longest" pads, "squash" stretches.

    With a `margin`, the picture is made that much larger than `side`, and its middle is kept.
    """

    side: int
    mode: str
    resampling: Image.Resampling
    padding_level: int = 0
    margin: int = 0

    def __post_init__(self) -> None:
        if self.mode not in ("shortest", "longest", "squash"):
            raise ValueError(f'unknown resize mode "{self.mode}"')

    def apply(self, image: Image.Image) -> Bytes:
        if image.mode != "RGB":
            image = image.convert("RGB")
        if self.mode == "longest":
            return np.asarray(self._padded(image))
        outer = self.side + self.margin
        if self.mode == "squash":
            return self._cropped(image, outer, outer)
        return self._cropped(image, *(outer * length // min(image.size) for length in image.size))

    def _cropped(self, image: Image.Image, width: int, height: int) -> Bytes:
        side = self.side
        left, top = round((width - side) / 2), round((height - side) / 2)
        if max(width, height) <= _LONGEST_RESIZED_WHOLE * side:
            if image.width * image.height in _PIXELS_WORTH_COPYING:
                is_cubic = self.resampling == Image.Resampling.BICUBIC
                return resized(image, (width, left, side), (height, top, side), is_cubic)
            whole = image.resize((width, height), self.resampling)
            return np.asarray(whole.crop((left, top, left + side, top + side)))
        source_box = (
            left * image.width / width,
            top * image.height / height,
            (left + side) * image.width / width,
            (top + side) * image.height / height,
        )
        return np.asarray(image.resize((side, side), self.resampling, source_box))

    def _padded(self, image: Image.Image) -> Image.Image:
        shrinkage = max(image.size) / self.side
        width, height = (max(1, round(length / shrinkage)) for length in image.size)
        page = Image.new("RGB", (self.side, self.side), (self.padding_level,) * 3)
        corner = ((self.side - width) // 2, (self.side - height) // 2)
        page.paste(image.resize((width, height), self.resampling), corner)
        return page


def resampling(interpolation: str) -> Image.Resampling:
    return Image.Resampling.BILINEAR if interpolation == "bilinear" else Image.Resampling.BICUBIC


def square_side(image_size: object) -> int:
    match image_size:
        case int(side):
            return side
        case (int(height), int(width)) if height == width:
            return height
    raise ValueError(f"its input, {image_size}, is not square")
