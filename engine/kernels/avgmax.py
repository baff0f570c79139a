"""Typed entry points to the kernel: lay queries out as a panel, then score words on all cores."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bytes, Floats, Halves, Ints
from engine.kernels.products import read_only
from engine.kernels.shapes import GROUP_IMAGES
from engine.kernels.threads import in_parallel

# The byte kernel sums in 16 bits. These lengths keep every product below 2**15 (Cauchy-Schwarz),
# and the query's peak keeps a pair of byte products from saturating.
ROW_LENGTH, ROW_PEAK, ROW_ZERO = 255, 127, 128
QUERY_LENGTH, QUERY_PEAK = 128, 64


@dataclass(frozen=True)
class Panel:
    """Queries laid out for the tile. Query `i` is images `bounds[i]` to `bounds[i + 1]`."""

    images: Floats
    cells: NDArray[np.int32]
    weights: Floats
    bounds: Ints


def float_panel(images: Floats, bounds: Ints) -> Panel:
    cells = np.ascontiguousarray(images, np.float32).view(np.int32)
    header, scales = np.zeros(len(images), np.int32), np.ones(len(images), np.float32)
    return _panel(images, cells, header, scales, bounds)


def byte_panel(images: Floats, bounds: Ints) -> Panel:
    """Quantise each image on its own scale. The width must be a multiple of four."""
    steps = quantisation_steps(images, QUERY_LENGTH, QUERY_PEAK)
    codes = np.rint(images / steps[:, None]).astype(np.int8, order="C")
    header = -ROW_ZERO * codes.sum(1, dtype=np.int32)
    return _panel(images, codes.view(np.int32), header, steps, bounds)


def quantisation_steps(rows: Floats, length: int, peak: int) -> Floats:
    """For each row, the finest step that keeps its rounded form within a length and a peak."""
    rounding = np.float32(np.sqrt(rows.shape[1]) / 2)
    by_length = np.sqrt(np.einsum("ij,ij->i", rows, rows)) / (length - rounding)
    steps: Floats = np.maximum(by_length, np.abs(rows).max(axis=1) / peak).clip(min=1e-12)
    return steps


def row_step(rows: Floats) -> float:
    """The finest step that `encode_rows` may use on these rows."""
    return float(quantisation_steps(rows, ROW_LENGTH, ROW_PEAK).max())


def encode_rows(rows: Floats, step: float) -> Bytes:
    codes: Bytes = (np.rint(rows / step) + ROW_ZERO).astype(np.uint8, order="C")
    return codes


def exact_avgmax(rows: Halves, starts: Ints, stops: Ints, panel: Panel) -> Floats:
    """AvgMax of each query against each `rows[start:stop]`, shaped (words, queries)."""
    from engine.kernels.loops import score_halves

    return _run(score_halves, rows.view(np.int16), starts, stops, panel)


def coded_avgmax(codes: Bytes, starts: Ints, stops: Ints, panel: Panel) -> Floats:
    """As `exact_avgmax` over encoded rows, in units of their step."""
    from engine.kernels.loops import score_codes

    return _run(score_codes, codes.view(np.int32), starts, stops, panel)


def _panel(
    rows: Floats, cells: NDArray[np.int32], header: NDArray[np.int32], scales: Floats, bounds: Ints
) -> Panel:
    images, depth = cells.shape
    groups = -(-images // GROUP_IMAGES)
    padded = np.zeros((groups * GROUP_IMAGES, 1 + depth), np.int32)
    padded[:images, 0], padded[:images, 1:] = header, cells
    # A vector that straddles two cache lines costs two loads.
    buffer = np.empty(padded.size + GROUP_IMAGES, np.int32)
    aligned = buffer[-buffer.ctypes.data % 64 // 4 :][: padded.size].reshape(
        groups, -1, GROUP_IMAGES
    )
    aligned[:] = padded.reshape(groups, GROUP_IMAGES, -1).transpose(0, 2, 1)
    sizes = np.diff(bounds)
    return Panel(rows, aligned, (scales / np.repeat(sizes, sizes)).astype(np.float32), bounds)


def _run(
    loop: Callable[..., None], rows: NDArray[np.integer], starts: Ints, stops: Ints, panel: Panel
) -> Floats:
    if rows.shape[1] != panel.cells.shape[1] - 1:
        raise ValueError("Rows and queries differ in width.")
    scores = np.empty((len(starts), len(panel.bounds) - 1), np.float32)
    rows = read_only(rows)

    def score(part: slice) -> None:
        loop(
            rows, starts[part], stops[part], panel.cells, panel.weights, panel.bounds, scores[part]
        )

    in_parallel(score, np.cumsum(stops - starts) * panel.cells.size)
    return scores
