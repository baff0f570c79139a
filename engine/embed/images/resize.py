"""Pillow's bilinear and bicubic filters, vectorised and free of the GIL."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from PIL import Image, _imaging

from engine.arrays import Bytes, Floats, Ints
from engine.embed.images.filters import BLENDED_PIXELS, TURNED_SIDE, blend, turn
from engine.kernels.jit import inlined, kernel
from engine.kernels.products import read_only

Pixels = NDArray[np.uint32]
Span = tuple[int, int, int]
"""The length that a side is resized to, and the start and the length of the part that is kept."""


def resized(image: Image.Image, across: Span, down: Span, is_cubic: bool) -> Bytes:
    """A part of the resized RGB picture."""
    return _resized(read_only(_pixels(image)), across, down, is_cubic)


def _pixels(image: Image.Image) -> Pixels:
    # Pillow lends its memory only if that is one block, and takes the rows to lie end to end.
    if _imaging.get_alignment() <= 4 and not image.readonly:
        with suppress(ValueError):
            return np.frombuffer(pa.array(image).buffers()[-1], np.uint32).reshape(-1, image.width)
    return np.frombuffer(image.tobytes("raw", "RGBX"), np.uint32).reshape(-1, image.width)


@kernel
def _resized(pixels: Pixels, across: Span, down: Span, is_cubic: bool) -> Bytes:
    """As in Pillow, rows are narrowed first, and each pass rounds."""
    height, width = pixels.shape
    columns, column_weights = _filter(width, across, is_cubic)
    rows, row_weights = _filter(height, down, is_cubic)
    left, right, top, bottom = columns[0, 0], columns[-1, 1], rows[0, 0], rows[-1, 1]
    kept, run = len(columns), BLENDED_PIXELS
    room = _whole_runs(kept)
    strip = np.empty((right - left, run), np.uint32)
    narrow_strip = np.zeros((room, run), np.uint32)
    narrow = np.empty((_whole_runs(bottom - top), room), np.uint32)
    for start in range(top, bottom, run):
        # A strip is turned in the cache, so that the sums run along vectors.
        _turn_into(strip, pixels, start, min(run, height - start), left, right - left, 0)
        for at in range(kept):
            first, last = columns[at, 0], columns[at, 1]
            weights = column_weights[at, : last - first]
            blend(strip, (first - left) * run, run, weights, narrow_strip, at * run)
        _turn_into(narrow, narrow_strip, 0, room, 0, run, start - top)

    out, line = np.empty((len(rows), kept, 3), np.uint8), np.empty(room, np.uint32)
    levels = line.view(np.uint8)
    for at in range(len(rows)):
        first, last = rows[at, 0], rows[at, 1]
        weights = row_weights[at, : last - first]
        for column in range(0, room, run):
            blend(narrow, (first - top) * room + column, room, weights, line, column)
        for column in range(kept):
            for colour in range(3):
                out[at, column, colour] = levels[4 * column + colour]
    return out


@inlined
def _whole_runs(count: int) -> int:
    return -(-count // BLENDED_PIXELS) * BLENDED_PIXELS


@kernel
def _turn_into(
    target: Pixels, source: Pixels, top: int, height: int, left: int, width: int, to: int
) -> None:
    """The columns of a part of `source` become the rows of `target` from `to` on."""
    step, target_step = source.shape[1], target.shape[1]
    squared = 0 if height % TURNED_SIDE else width - width % TURNED_SIDE
    for column in range(0, squared, TURNED_SIDE):
        for row in range(0, height, TURNED_SIDE):
            at, place = (top + row) * step + left + column, (to + column) * target_step + row
            turn(source, at, step, target, place, target_step)
    for column in range(squared, width):
        for row in range(height):
            target[to + column, row] = source[top + row, left + column]


@kernel
def _filter(old_length: int, span: Span, is_cubic: bool) -> tuple[Ints, Floats]:
    """For each new pixel, the range of old ones that it is made of, and their weights."""
    length, start, count = span
    spacing = old_length / length
    stretch = max(1.0, spacing)
    reach = stretch * (2 if is_cubic else 1)
    ranges = np.empty((count, 2), np.int64)
    weights = np.empty((count, int(2 * reach) + 2), np.float32)
    for at in range(count):
        centre, total = (start + at + 0.5) * spacing, 0.0
        first, last = max(0, int(centre - reach + 0.5)), min(old_length, int(centre + reach + 0.5))
        ranges[at, 0], ranges[at, 1] = first, last
        for tap in range(last - first):
            x = abs(first + tap + 0.5 - centre) / stretch
            cubic = (1.5 * x - 2.5) * x * x + 1 if x < 1 else ((2.5 - 0.5 * x) * x - 4) * x + 2
            weights[at, tap] = weight = cubic if is_cubic else 1 - x
            total += weight
        for tap in range(last - first):
            weights[at, tap] /= total
    return ranges, weights
