"""Colour that a file states by the code points of ITU-T H.273, and not by an ICC profile."""

import re
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from PIL import Image, ImageFilter

from engine.arrays import Doubles

CodePoints = tuple[int, int]
"""Those of the primaries and of the transfer function."""

# The x and y of red, green and blue, for BT.709 (sRGB), BT.2020 and Display P3. White is D65.
_PRIMARIES = {
    1: ((0.64, 0.33), (0.3, 0.6), (0.15, 0.06)),
    9: ((0.708, 0.292), (0.17, 0.797), (0.131, 0.046)),
    12: ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06)),
}
_SRGB, _D65, _TABLE_SIDE = 1, (0.3127, 0.329), 52
# Paper white in pictures of high dynamic range, by ITU-R BT.2408. What is brighter is clipped.
_PQ_WHITE, _HLG_WHITE = 203 / 10_000, 0.265
_PNG = re.compile(rb"\0\0\0\x04cICP(.)(.)|IDAT", re.DOTALL)
_AVIF = re.compile(rb"\0\0\0\x13colrnclx\0(.)\0(.)|mdat", re.DOTALL)


def code_points(image: Image.Image, data: bytes) -> CodePoints | None:
    """Pillow reports none for PNG and AVIF, where they stand before the pixels."""
    if stated := image.info.get("nclx_profile"):
        return stated["color_primaries"], stated["transfer_characteristics"]
    pattern = {"PNG": _PNG, "AVIF": _AVIF}.get(image.format or "")
    found = pattern and pattern.search(data)
    return (found[1][0], found[2][0]) if found and found[1] else None


def from_code_points(image: Image.Image, stated: CodePoints) -> Image.Image:
    """In sRGB, with any transparency. A space that is not known here is taken for sRGB."""
    primaries, transfer = stated
    primaries = primaries if primaries in _PRIMARIES else _SRGB
    if primaries == _SRGB and transfer not in _TO_LIGHT:
        return image
    layer = image.convert("RGBA" if image.has_transparency_data else "RGB")
    return layer.filter(_table(primaries, transfer))


@lru_cache(4)
def _table(primaries: int, transfer: int) -> ImageFilter.Color3DLUT:
    steps = _TO_LIGHT.get(transfer, _srgb_light)(np.linspace(0, 1, _TABLE_SIDE))
    # Red varies fastest.
    colours = np.stack(np.meshgrid(steps, steps, steps, indexing="ij")[::-1]).reshape(3, -1)
    light = np.linalg.solve(_to_xyz(_SRGB), _to_xyz(primaries) @ colours).T.clip(0, 1)
    levels = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return ImageFilter.Color3DLUT(_TABLE_SIDE, levels.astype(np.float32).ravel())


def _to_xyz(primaries: int) -> Doubles:
    x, y = np.array([*_PRIMARIES[primaries], _D65]).T
    points = np.array([x, y, 1 - x - y]) / y
    matrix: Doubles = points[:, :3] * np.linalg.solve(points[:, :3], points[:, 3])
    return matrix


def _srgb_light(levels: Doubles) -> Doubles:
    return np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)


def _pq_light(levels: Doubles) -> Doubles:
    power = levels ** (1 / 78.84375)
    ratio: Doubles = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
    return ratio ** (16384 / 2610) / _PQ_WHITE


def _hlg_light(levels: Doubles) -> Doubles:
    bright = (np.exp((levels - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return np.where(levels <= 0.5, levels**2 / 3, bright) / _HLG_WHITE


# Viewers show the other curves, such as BT.709's, as they do sRGB's.
_TO_LIGHT: dict[int, Callable[[Doubles], Doubles]] = {8: np.asarray, 16: _pq_light, 18: _hlg_light}
