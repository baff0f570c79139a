"""Bergsma and Van Durme's colour feature: a count of pixels in each of 16 x 16 x 16 RGB bins."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from engine.arrays import Bytes, Floats, unit_rows


class ColourEmbedder:
    dimension, input_size, batch_size, description = 16**3, 256, 64, "cpu"

    def prepare(self, image: Image.Image) -> Bytes:
        # Sampling keeps the picture's own colours, where smoothing would mix new ones.
        size = min(image.width, self.input_size), min(image.height, self.input_size)
        return np.asarray(image.resize(size, Image.Resampling.NEAREST))

    def embed(self, pixels: Sequence[Bytes]) -> Floats:
        counts = np.empty((len(pixels), self.dimension), np.float32)
        for row, image in zip(counts, pixels, strict=True):
            red, green, blue = (image.reshape(-1, 3) >> 4).T.astype(np.int16)
            row[:] = np.bincount(red << 8 | green << 4 | blue, minlength=self.dimension)
        return unit_rows(counts)
