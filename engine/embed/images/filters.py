"""The two vector steps of resampling, as LLVM IR that compiles for any CPU.

A pixel is four bytes in a 32-bit cell. Neither step checks a bound.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from engine.kernels.jit import intrinsic
from engine.kernels.steps import FLOAT, INT8, INT32, Value, filled

TURNED_SIDE, BLENDED_PIXELS = 8, 16


def _cells(
    context: Any, builder: Value, kind: Any, array: Value, at: Value, vector: Value
) -> Value:
    start = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(start, [at]), vector.as_pointer())


@intrinsic
def turn(_: Any, source: Any, at: Any, step: Any, target: Any, to: Any, target_step: Any) -> Any:
    """Transpose a square. Places and the steps between rows count cells."""

    def emit(context: Any, builder: Value, signature: Any, arguments: Any) -> None:
        line, half = ir.VectorType(INT32, TURNED_SIDE), TURNED_SIDE // 2

        def row(first_argument: int, number: int) -> Value:
            array, start, stride = arguments[first_argument : first_argument + 3]
            place = builder.add(start, builder.mul(stride, stride.type(number)))
            return _cells(context, builder, signature.args[first_argument], array, place, line)

        rows = [builder.load(row(0, number), align=4) for number in range(TURNED_SIDE)]
        zips = [
            line([start + lane // 2 + lane % 2 * TURNED_SIDE for lane in range(TURNED_SIDE)])
            for start in (0, half)
        ]
        for _ in range(half.bit_length()):
            rows = [
                builder.shuffle_vector(rows[number], rows[half + number], order)
                for number in range(half)
                for order in zips
            ]
        for number, turned in enumerate(rows):
            builder.store(turned, row(3, number), align=4)

    return types.void(source, types.intp, types.intp, target, types.intp, types.intp), emit


@intrinsic
def blend(_: Any, source: Any, at: Any, step: Any, weights: Any, target: Any, to: Any) -> Any:
    """Store the weighted sum of runs of pixels, `step` cells apart, rounded and clipped."""

    def emit(context: Any, builder: Value, signature: Any, arguments: Any) -> None:
        source, at, step, weights, target, to = arguments
        levels, wholes, floats = (
            ir.VectorType(each, 4 * BLENDED_PIXELS) for each in (INT8, INT32, FLOAT)
        )
        taps = context.make_array(signature.args[3])(context, builder, weights)
        total = cgutils.alloca_once_value(builder, floats([0.5] * floats.count))
        with cgutils.for_range(builder, taps.nitems) as loop:
            place = builder.add(at, builder.mul(step, loop.index))
            run = builder.load(
                _cells(context, builder, signature.args[0], source, place, levels), align=4
            )
            weight = builder.load(builder.gep(taps.data, [loop.index]))
            single = builder.insert_element(floats(None), weight, INT32(0))
            spread = builder.shuffle_vector(single, single, filled(wholes, 0))
            term = builder.fmul(builder.uitofp(run, floats), spread, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        result = builder.fptosi(builder.load(total), wholes)
        for beyond, limit in (("<", filled(wholes, 0)), (">", filled(wholes, 255))):
            result = builder.select(builder.icmp_signed(beyond, result, limit), limit, result)
        slot = _cells(context, builder, signature.args[4], target, to, levels)
        builder.store(builder.trunc(result, levels), slot, align=4)

    return types.void(source, types.intp, types.intp, weights, target, types.intp), emit
