"""The innermost loops, as LLVM IR: a register tile of a matrix product, and the rotation.

The right-hand matrix comes as panels, shaped (count, depth, `COLUMNS`), of 32-bit cells. A cell is
one float or four bytes: unsigned in the rows, and signed in the panels.
"""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from engine.kernels.cpu import target_features
from engine.kernels.jit import intrinsic
from engine.kernels.steps import (
    FLOAT,
    INT32,
    AvxStep,
    FloatStep,
    Step,
    Value,
    VnniStep,
    best_variant,
    call,
    filled,
)


class _WideningStep(Step):
    def add(self, builder: Value, total: Value, row: Value, queries: Value) -> Value:
        pairs = AvxStep(self.lanes).pair_products(builder, row, queries)
        name = {8: "llvm.x86.avx2.pmadd.wd", 16: "llvm.x86.avx512.pmaddw.d.512"}[self.lanes]
        return builder.add(total, call(builder, name, total.type, pairs, filled(pairs.type, 1)))


_VARIANT = best_variant(target_features())
_LANES, _HAS_VNNI = _VARIANT.byte_step.lanes, isinstance(_VARIANT.byte_step, VnniStep)
IS_SUPPORTED = _HAS_VNNI or isinstance(_VARIANT.byte_step, AvxStep)
ROWS, COLUMNS, GROUP = 6, _LANES * _VARIANT.width, 32
# Without VNNI two byte products are added in 16 bits, and 2 * 255 * 64 is the most that fits.
WEIGHT_LIMIT = 127 if _HAS_VNNI else 64


class _Emitter:
    """An intrinsic's arguments by position, and vectors in those that are arrays."""

    def __init__(self, context: Any, builder: Value, signature: Any, values: Sequence[Value]):
        self._context, self._types, self.builder = context, signature.args, builder
        self.arguments = [
            context.make_array(kind)(context, builder, value)
            if isinstance(kind, types.Array)
            else context.cast(builder, value, kind, types.intp)
            for kind, value in zip(signature.args, values, strict=True)
        ]

    def length(self, array: int, axis: int) -> Value:
        return self.builder.extract_value(self.arguments[array].shape, axis)

    def place(self, array: int, at: Sequence[Value], kind: Value) -> Value:
        indices = [cgutils.intp_t(each) if isinstance(each, int) else each for each in at]
        pointer = cgutils.get_item_pointer(
            self._context, self.builder, self._types[array], self.arguments[array], indices
        )
        return self.builder.bitcast(pointer, kind.as_pointer())

    def load(self, array: int, at: Sequence[Value], kind: Value) -> Value:
        return self.builder.load(self.place(array, at, kind), align=4)

    def broadcast(self, array: int, at: Sequence[Value], kind: Value) -> Value:
        cell = self.load(array, at, kind.element)
        single = self.builder.insert_element(kind(None), cell, INT32(0))
        return self.builder.shuffle_vector(single, single, filled(ir.VectorType(INT32, _LANES), 0))


# The tiles' arguments.
_ROWS, _FIRST_ROW, _PANELS, _PANEL, _OUT, _STEPS, _TERMS, _ADDS = range(8)


def _emit_tile(emit: _Emitter, step: Step, finish: Callable[..., Value]) -> None:
    """Each vector of sums is stored as `finish(sums, row, column in the panel, its place)`."""
    builder, index, cells = emit.builder, cgutils.intp_t, step.vector(INT32)
    first, panel = emit.arguments[_FIRST_ROW], emit.arguments[_PANEL]
    rows = [builder.add(first, index(row)) for row in range(ROWS)]
    exist = [builder.icmp_signed("<", row, emit.length(_ROWS, 0)) for row in rows]
    columns, zero = range(0, COLUMNS, _LANES), step.start(builder, filled(cells, 0))
    totals = [[cgutils.alloca_once_value(builder, zero) for _ in columns] for _ in rows]

    with cgutils.for_range(builder, emit.length(_PANELS, 1)) as loop:
        weights = [emit.load(_PANELS, (panel, loop.index, column), cells) for column in columns]
        for row, exists, row_totals in zip(rows, exist, totals, strict=True):
            cell = emit.broadcast(_ROWS, (builder.select(exists, row, first), loop.index), cells)
            for weight, total in zip(weights, row_totals, strict=True):
                builder.store(step.add(builder, builder.load(total), cell, weight), total)

    for row, exists, row_totals in zip(rows, exist, totals, strict=True):
        with builder.if_then(exists, likely=True):
            for column, total in zip(columns, row_totals, strict=True):
                at = (row, builder.add(builder.mul(panel, index(COLUMNS)), index(column)))
                place = emit.place(_OUT, at, step.vector(FLOAT))
                sums = step.finish(builder, builder.load(total))
                builder.store(finish(sums, row, column, place), place, align=4)


@intrinsic
def float_tile(_: Any, rows: Any, first_row: Any, panels: Any, panel: Any, out: Any) -> Any:
    """Set `out`, at `ROWS` rows and one panel's columns, to the product."""

    def generate(*arguments: Any) -> None:
        _emit_tile(_Emitter(*arguments), FloatStep(_LANES), lambda sums, *_: sums)

    return types.void(rows, first_row, panels, panel, out), generate


@intrinsic
def byte_tile(
    _: Any,
    rows: Any,
    first_row: Any,
    panels: Any,
    panel: Any,
    out: Any,
    steps: Any,
    terms: Any,
    adds: Any,
) -> Any:
    """As `float_tile`, with each row's step, and each column's zero, step and bias in `terms`.

    With `adds`, the result is added to `out`.
    """

    def generate(*arguments: Any) -> None:
        emit, step = _Emitter(*arguments), (VnniStep if _HAS_VNNI else _WideningStep)(_LANES)
        builder, floats = emit.builder, step.vector(FLOAT)

        def finish(sums: Value, row: Value, column: int, place: Value) -> Value:
            zero, scale, bias = (
                emit.load(_TERMS, (emit.arguments[_PANEL], term, column), floats)
                for term in range(3)
            )
            scale = builder.fmul(scale, emit.broadcast(_STEPS, (row,), floats))
            result = builder.fadd(builder.fmul(builder.fsub(sums, zero), scale), bias)
            added = builder.fadd(result, builder.load(place, align=4))
            return builder.select(cgutils.is_true(builder, emit.arguments[_ADDS]), added, result)

        _emit_tile(emit, step, finish)

    return types.void(rows, first_row, panels, panel, out, steps, terms, adds), generate


@intrinsic
def rotate(_: Any, row: Any) -> Any:
    """Multiply each `GROUP` of a row by a Hadamard matrix, and return the largest magnitude."""

    def generate(*arguments: Any) -> Value:
        emit, lanes = _Emitter(*arguments), range(GROUP)
        builder, floats, ints = (
            emit.builder,
            *(ir.VectorType(each, GROUP) for each in (FLOAT, INT32)),
        )
        # Magnitudes are compared by their bits, which makes NaN the largest.
        largest = cgutils.alloca_once_value(builder, filled(ints, 0))
        ends = (cgutils.intp_t(0), emit.length(0, 0), cgutils.intp_t(GROUP))
        with cgutils.for_range_slice(builder, *ends) as (start, _):
            # These signs keep equal inputs from piling up in one channel.
            signs = floats([(-1.0) ** (lane & lane >> 1).bit_count() for lane in lanes])
            group = builder.fmul(emit.load(0, (start,), floats), signs)
            for bit in (1 << power for power in range(GROUP.bit_length() - 1)):
                partners = builder.shuffle_vector(group, group, ints([at ^ bit for at in lanes]))
                signs = floats([-1.0 if lane & bit else 1.0 for lane in lanes])
                group = call(builder, f"llvm.fmuladd.v{GROUP}f32", floats, group, signs, partners)
            builder.store(group, emit.place(0, (start,), floats), align=4)
            sizes = builder.and_(builder.bitcast(group, ints), filled(ints, 0x7FFFFFFF))
            larger = call(builder, f"llvm.smax.v{GROUP}i32", ints, sizes, builder.load(largest))
            builder.store(larger, largest)
        bits = call(builder, f"llvm.vector.reduce.smax.v{GROUP}i32", INT32, builder.load(largest))
        return builder.bitcast(bits, FLOAT)

    return types.float32(row), generate
