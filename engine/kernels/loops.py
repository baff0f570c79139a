"""The Numba loops that walk the tile over ragged words.

Numba's cache watches this file alone: after changing `steps.py` or `tile.py`, touch this one.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.kernels.cpu import target_features
from engine.kernels.jit import inlined, intrinsic, kernel
from engine.kernels.shapes import GROUP_IMAGES
from engine.kernels.steps import FLOAT, INT8, INT32, FloatStep, Value, best_variant, call
from engine.kernels.tile import TILE_ROWS, emit_tile

_FEATURES = target_features()
_CONVERTS_HALVES = bool(_FEATURES & {"f16c", "avx512f", "neon"})
VARIANT = best_variant(_FEATURES)
LANES = VARIANT.byte_step.lanes
TILE_IMAGES = LANES * VARIANT.width
# The tile reads six short rows at once, which hardware prefetchers follow poorly.
ROWS_AHEAD, CELLS_PER_LINE = 3 * TILE_ROWS, 16


@intrinsic
def _tile(
    _: Any, rows: Any, row: Any, stop: Any, panel: Any, image: Any, end: Any, best: Any
) -> Any:
    """One tile over `rows[row:stop]`, as narrow as the images from `image` to `end` allow."""
    step = FloatStep(LANES) if rows.dtype == types.float32 else VARIANT.byte_step
    signature = types.void(rows, types.intp, types.intp, panel, types.intp, types.intp, best)

    def emit(context: Any, builder: Value, _: Any, values: list[Value]) -> None:
        row_array, panel_array, best_array = (
            context.make_array(signature.args[at])(context, builder, values[at]) for at in (0, 3, 6)
        )
        depth = cgutils.unpack_tuple(builder, row_array.shape)[1]
        index = depth.type
        last_vector = builder.udiv(
            builder.sub(builder.sub(values[5], values[4]), index(1)), index(LANES)
        )
        blocks = [builder.append_basic_block() for _ in range(VARIANT.width + 1)]
        done = blocks.pop()
        switch = builder.switch(last_vector, blocks[-1])
        for width, block in enumerate(blocks, start=1):
            switch.add_case(index(width - 1), block)
            builder.position_at_end(block)
            emit_tile(
                builder,
                step,
                width,
                rows=builder.gep(row_array.data, [builder.mul(values[1], depth)]),
                row_count=builder.sub(values[2], values[1]),
                depth=depth,
                panel=panel_array.data,
                first_image=values[4],
                best=best_array.data,
            )
            builder.branch(done)
        builder.position_at_end(done)

    return signature, emit


@intrinsic
def _as_float(_: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Value, _: Any, values: list[Value]) -> Value:
        return builder.bitcast(values[0], FLOAT)

    return types.float32(types.int32), emit


@intrinsic
def _half_as_float(_: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Value, _: Any, values: list[Value]) -> Value:
        return builder.fpext(builder.bitcast(values[0], ir.HalfType()), FLOAT)

    return types.float32(types.int16), emit


@intrinsic
def _prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start loading the cell at a flat offset. Past the end of the array, it does nothing."""

    def emit(context: Any, builder: Value, signature: Any, values: list[Value]) -> None:
        data = context.make_array(signature.args[0])(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), INT8.as_pointer())
        for_reading, keep, as_data = INT32(0), INT32(3), INT32(1)
        call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_reading, keep, as_data)

    return types.void(array, types.intp), emit


@inlined
def _widen(half: np.int16) -> Any:
    """Finite float16 bits as a float32, on any CPU and with no slow subnormal arithmetic."""
    if _CONVERTS_HALVES:
        return _half_as_float(half)
    magnitude = np.int32(half & 0x7FFF)
    normal = _as_float(np.int32((magnitude << 13) + (112 << 23)))
    value = normal if magnitude >= 0x400 else np.float32(magnitude) * np.float32(2.0**-24)
    return -value if half < 0 else value


@inlined
def _average(best: Floats, weights: Floats, bounds: Ints, scores: Floats) -> None:
    for query in range(len(scores)):
        total = np.float32(0)
        # Unsigned indexes spare the check for negative ones, which would stop vectorisation.
        for image in range(np.uint64(bounds[query]), np.uint64(bounds[query + 1])):
            total += best[image] * weights[image]
        scores[query] = total


@kernel
def score_codes(
    codes: NDArray[np.int32],
    starts: Ints,
    stops: Ints,
    panel: NDArray[np.int32],
    weights: Floats,
    bounds: Ints,
    scores: Floats,
) -> None:
    """`scores[word, query]` is the weighted sum of the query's images' best byte products."""
    images, depth = len(weights), codes.shape[1]
    best = np.empty(len(panel) * GROUP_IMAGES, np.float32)
    for word in range(len(starts)):
        best[:] = -np.inf
        for row in range(starts[word], stops[word], TILE_ROWS):
            ahead = (row + ROWS_AHEAD) * depth
            for cell in range(ahead, ahead + TILE_ROWS * depth, CELLS_PER_LINE):
                _prefetch(codes, cell)
            for image in range(0, images, TILE_IMAGES):
                _tile(codes, row, stops[word], panel, image, images, best)
        _average(best, weights, bounds, scores[word])


@kernel
def score_halves(
    halves: NDArray[np.int16],
    starts: Ints,
    stops: Ints,
    panel: NDArray[np.int32],
    weights: Floats,
    bounds: Ints,
    scores: Floats,
) -> None:
    """As `score_codes`, over float16 rows. Equal rows give equal bits, wherever they stand."""
    images, depth = len(weights), halves.shape[1]
    best = np.empty(len(panel) * GROUP_IMAGES, np.float32)
    widened = np.empty((TILE_ROWS, depth), np.float32)
    for word in range(len(starts)):
        best[:] = -np.inf
        for first in range(starts[word], stops[word], TILE_ROWS):
            count = min(TILE_ROWS, stops[word] - first)
            for row in range(count):
                for column in range(depth):
                    widened[row, column] = _widen(halves[first + row, column])
            for image in range(0, images, TILE_IMAGES):
                _tile(widened, 0, count, panel, image, images, best)
        _average(best, weights, bounds, scores[word])
