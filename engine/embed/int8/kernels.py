"""Quantised linear layers, and a whole transformer block made of them. No shape is checked here."""

from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bytes, Floats
from engine.embed.int8.tiles import (
    COLUMNS,
    GROUP,
    ROWS,
    WEIGHT_LIMIT,
    byte_tile,
    float_tile,
    rotate,
)
from engine.kernels.jit import inlined, kernel

_INPUT_LIMIT, _INPUT_ZERO = 127.0, 128
_QUICK_GELU_SLOPE, _NORM_EPSILON = 1.702, 1e-5
# To Numba each literal is a type of its own, for which it would compile a kernel again.
_YES, _NO = cast(tuple[bool, bool], (np.True_, np.False_))
NO_NORM = np.empty((0, 0), np.float32)


class Layer(NamedTuple):
    """Weights as `byte_tile` takes them. `norm` is the gain and shift of a LayerNorm before it."""

    panels: NDArray[np.int32]
    terms: Floats
    norm: Floats


def quantised_layer(weight: Floats, bias: Floats, norm: Floats = NO_NORM) -> Layer:
    """Its inputs must be a multiple of `GROUP`, and its outputs of `COLUMNS`."""
    levels, steps = np.empty(weight.shape, np.uint8), np.empty(len(weight), np.float32)
    _quantise(weight, NO_NORM, False, float(WEIGHT_LIMIT), levels, steps)
    levels ^= _INPUT_ZERO
    zeros = _INPUT_ZERO * levels.view(np.int8).sum(axis=1, dtype=np.int32)
    # The rotation stretches both sides by the root of `GROUP`.
    terms = np.array([zeros, steps / GROUP, bias], np.float32).reshape(3, -1, COLUMNS)
    panels = as_panels(levels.view(np.float32)).view(np.int32)
    return Layer(panels, np.ascontiguousarray(terms.swapaxes(0, 1)), norm)


def as_panels(weight: Floats) -> Floats:
    panels = aligned(weight.size).reshape(-1, weight.shape[1], COLUMNS)
    panels[:] = weight.reshape(-1, COLUMNS, weight.shape[1]).swapaxes(1, 2)
    return panels


@kernel
def aligned(count: int) -> Floats:
    """Room that starts on a cache line, so that no vector straddles two."""
    room = np.empty(count + 16, np.float32)
    start = 16 - np.int64(room.ctypes.data) % 64 // 4
    return room[start : start + count]


@inlined
def _exp(value: np.float32) -> np.float32:
    """Unlike the library's, this vectorises. It is good to 1e-5 between -8 and 8."""
    one = np.float32(1)
    small = min(max(value, np.float32(-20)), np.float32(20)) * np.float32(1 / 32)
    series = np.float32(1 / 6) + small * (np.float32(1 / 24) + small * np.float32(1 / 120))
    power = one + small * (one + small * (np.float32(1 / 2) + small * series))
    for _ in range(5):
        power *= power
    return power


@inlined
def _normalise(values: Floats, norm: Floats, out: Floats) -> None:
    mean = variance = np.float32(0)
    for column in range(len(values)):
        mean += values[column]
    mean /= np.float32(len(values))
    for column in range(len(values)):
        variance += (values[column] - mean) * (values[column] - mean)
    scale = np.float32((variance / len(values) + _NORM_EPSILON) ** -0.5)
    for column in range(len(values)):
        out[column] = (values[column] - mean) * scale * norm[0, column] + norm[1, column]


@kernel
def normalised(rows: Floats, norm: Floats) -> Floats:
    out = aligned(rows.size).reshape(rows.shape)
    for at in range(len(rows)):
        _normalise(rows[at], norm, out[at])
    return out


@kernel
def _quantise(
    rows: Floats, norm: Floats, activates: bool, limit: float, levels: Bytes, steps: Floats
) -> None:
    """LayerNorm or QuickGELU if asked, the rotation, and rounding, while a row is in the cache."""
    row = aligned(rows.shape[1])
    for at in range(len(rows)):
        if len(norm):
            _normalise(rows[at], norm, row)
        elif activates:
            for column in range(len(row)):
                gate = np.float32(1) + _exp(np.float32(-_QUICK_GELU_SLOPE) * rows[at, column])
                row[column] = np.divide(rows[at, column], gate)
        else:
            for column in range(len(row)):
                row[column] = rows[at, column]
        steps[at] = (rotate(row) + 1e-12) / limit
        scale = np.float32(1) / steps[at]
        for column in range(len(row)):
            # The cast truncates, so the added half makes it round.
            levels[at, column] = np.int32(row[column] * scale + np.float32(_INPUT_ZERO + 0.5))


@kernel
def apply_layer(layer: Layer, rows: Floats, activates: bool, out: Floats, adds: bool) -> None:
    """Set `out` to the layer's result, or add that to it."""
    levels, steps = np.empty(rows.shape, np.uint8), np.empty(len(rows), np.float32)
    _quantise(rows, layer.norm, activates, _INPUT_LIMIT, levels, steps)
    cells, panels, terms = levels.view(np.int32), layer.panels, layer.terms
    for panel in range(len(panels)):
        for first in range(0, len(rows), ROWS):
            byte_tile(cells, first, panels, panel, out, steps, terms, adds)


@kernel
def multiply(rows: Floats, panels: Floats, out: Floats) -> None:
    for panel in range(len(panels)):
        for first in range(0, len(rows), ROWS):
            float_tile(rows, first, panels, panel, out)


@kernel
def _attend(projected: Floats, out: Floats) -> None:
    """From (image, token, query or key or value, head, channel) to the same without the third."""
    images, tokens, _, heads, channels = projected.shape
    wide, deep = -(-tokens // COLUMNS), -(-channels // COLUMNS)
    queries = aligned(wide * channels * COLUMNS).reshape(wide, channels, COLUMNS)
    values = aligned(deep * tokens * COLUMNS).reshape(deep, tokens, COLUMNS)
    # A column for each query, so that the softmax runs along vectors.
    scores = aligned(tokens * wide * COLUMNS).reshape(tokens, wide * COLUMNS)
    mixed = aligned(tokens * deep * COLUMNS).reshape(tokens, deep * COLUMNS)
    tops, sums, scale = aligned(wide * COLUMNS), aligned(wide * COLUMNS), np.float32(channels**-0.5)
    queries[:], values[:] = 0, 0
    for image in range(images):
        for head in range(heads):
            for token in range(tokens):
                for channel in range(channels):
                    query = projected[image, token, 0, head, channel]
                    queries[token // COLUMNS, channel, token % COLUMNS] = query * scale
                for panel in range(deep):
                    value = projected[image, token, 2, head][panel * COLUMNS :][:COLUMNS]
                    for channel in range(len(value)):
                        values[panel, token, channel] = value[channel]
            multiply(projected[image, :, 1, head], queries, scores)
            tops[:], sums[:] = -np.inf, 0
            for key in range(tokens):
                for token in range(len(tops)):
                    tops[token] = max(tops[token], scores[key, token])
            for key in range(tokens):
                for token in range(len(tops)):
                    scores[key, token] = _exp(scores[key, token] - tops[token])
                    sums[token] += scores[key, token]
            multiply(scores.T[:tokens], values, mixed)
            for token in range(tokens):
                share = np.float32(1) / sums[token]
                for channel in range(channels):
                    out[image, token, head, channel] = mixed[token, channel] * share


@kernel
def apply_block(
    layers: tuple[Layer, ...], rows: Floats, images: int, heads: int, is_last: bool, room: Floats
) -> Floats:
    """One block, in place. The last keeps only each image's class token."""
    count, width = rows.shape
    tokens, hidden = count // images, len(layers[2].panels) * COLUMNS
    projected = room[: 3 * rows.size].reshape(count, 3 * width)
    attended = room[3 * rows.size : 4 * rows.size].reshape(count, width)
    apply_layer(layers[0], rows, _NO, projected, _NO)
    _attend(
        projected.reshape(images, tokens, 3, heads, width // heads),
        attended.reshape(images, tokens, heads, width // heads),
    )
    if is_last:
        rows, attended = rows[::tokens].copy(), attended[::tokens].copy()
    apply_layer(layers[1], attended, _NO, rows, _YES)
    widened = room[: len(rows) * hidden].reshape(len(rows), hidden)
    apply_layer(layers[2], rows, _NO, widened, _NO)
    apply_layer(layers[3], widened, _YES, rows, _YES)
    return rows
