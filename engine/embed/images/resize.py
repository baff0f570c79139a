"""Pillow's bilinear and bicubic filters, vectorised, for making a large picture small."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from engine.arrays import Bytes
from engine.kernels.jit import kernel
from engine.kernels.products import read_only

Pixels = NDArray[np.uint32]
_STRIP_ROWS = 64


def shrunk_square(
    image: Image.Image, size: tuple[int, int], corner: tuple[int, int], side: int, is_cubic: bool
) -> Bytes:
    """The square at `corner` of the RGB picture resized to `size`."""
    pixels = np.frombuffer(image.tobytes("raw", "RGBX"), np.uint32).reshape(image.height, -1)
    for length, start in zip(size, corner, strict=True):
        pixels = _narrowed_and_turned(read_only(pixels), length, start, side, is_cubic)
    return np.asarray(Image.frombytes("RGB", (side, side), pixels.tobytes(), "raw", "RGBX"))


@kernel
def _narrowed_and_turned(
    pixels: Pixels, length: int, start: int, count: int, is_cubic: bool
) -> Pixels:
    """As rows, `count` columns from `start` of the `length` that all of them would become."""
    height, width = pixels.shape
    out, strip = np.empty((count, height), np.uint32), np.zeros((width, _STRIP_ROWS), np.uint32)
    levels, sums = strip.view(np.uint8), np.empty(4 * _STRIP_ROWS, np.float32)
    spacing = width / length
    stretch = max(1.0, spacing)
    reach = stretch * (2 if is_cubic else 1)
    for top in range(0, height, _STRIP_ROWS):
        # A strip is turned in the cache, so that the sums run along vectors.
        rows = pixels[top : top + _STRIP_ROWS]
        for row in range(len(rows)):
            for column in range(width):
                strip[column, row] = rows[row, column]
        for at in range(count):
            centre, total = (start + at + 0.5) * spacing, 0.0
            first, last = max(0, int(centre - reach + 0.5)), min(width, int(centre + reach + 0.5))
            sums[:] = 0
            for column in range(first, last):
                x = abs(column + 0.5 - centre) / stretch
                cubic = (1.5 * x - 2.5) * x * x + 1 if x < 1 else ((2.5 - 0.5 * x) * x - 4) * x + 2
                weight = np.float32(cubic if is_cubic else 1 - x)
                total += float(weight)
                for lane in range(len(sums)):
                    sums[lane] += weight * np.float32(levels[column, lane])
            scale, result = np.float32(1 / total), out[at][top : top + len(rows)].view(np.uint8)
            for lane in range(len(result)):
                level = np.int32(sums[lane] * scale + np.float32(0.5))
                result[lane] = min(max(level, np.int32(0)), np.int32(255))
    return out
