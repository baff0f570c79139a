"""The dot-product step of the tile, for each instruction set, as LLVM IR.

A step works on vectors of 32-bit lanes, one query image a lane. A lane holds one float, or four
bytes: unsigned on the row side, signed on the query side. Every byte step gives the same integers.
"""

from collections.abc import Set
from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba.core import cgutils

Value = Any  # llvmlite is untyped
INT8, INT16, INT32, FLOAT = ir.IntType(8), ir.IntType(16), ir.IntType(32), ir.FloatType()


def filled(vector_type: Value, value: int) -> Value:
    return ir.Constant(vector_type, [value] * vector_type.count)


def call(builder: Value, name: str, result: Value, *arguments: Value) -> Value:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


@dataclass(frozen=True)
class Step:
    """Starts a sum from the panel's header, adds products to it, and ends it as floats."""

    lanes: int

    def vector(self, element: Value, per_lane: int = 1) -> Value:
        return ir.VectorType(element, self.lanes * per_lane)

    def start(self, builder: Value, header: Value) -> Value:
        return header

    def add(self, builder: Value, total: Value, row: Value, queries: Value) -> Value:
        raise NotImplementedError

    def finish(self, builder: Value, total: Value) -> Value:
        return builder.sitofp(total, self.vector(FLOAT))


class FloatStep(Step):
    def start(self, builder: Value, header: Value) -> Value:
        return builder.bitcast(header, self.vector(FLOAT))

    def add(self, builder: Value, total: Value, row: Value, queries: Value) -> Value:
        factors = [builder.bitcast(side, total.type) for side in (row, queries)]
        return call(builder, f"llvm.fmuladd.v{self.lanes}f32", total.type, *factors, total)

    def finish(self, builder: Value, total: Value) -> Value:
        return total


class VnniStep(Step):
    def add(self, builder: Value, total: Value, row: Value, queries: Value) -> Value:
        # LLVM upgrades this form where it has come to expect byte vectors.
        name = f"llvm.x86.avx512.vpdpbusd.{32 * self.lanes}"
        return call(builder, name, total.type, total, row, queries)


class ArmDotStep(Step):
    """`sdot` is signed on both sides, so rows lose their offset and need no header."""

    def start(self, builder: Value, header: Value) -> Value:
        return filled(header.type, 0)

    def add(self, builder: Value, total: Value, row: Value, queries: Value) -> Value:
        octets = self.vector(INT8, 4)
        signed_row = builder.xor(builder.bitcast(row, octets), filled(octets, -128))
        name = "llvm.aarch64.neon.sdot.v4i32.v16i8"
        return call(builder, name, total.type, total, signed_row, builder.bitcast(queries, octets))


class WrappingStep(Step):
    """Sums in 16 bits, twice as fast as widening. Sums may wrap on the way: the result fits."""

    def start(self, builder: Value, header: Value) -> Value:
        low_half = builder.and_(header, filled(header.type, 0xFFFF))
        return builder.bitcast(low_half, self.vector(INT16, 2))

    def add(self, builder: Value, total: Value, row: Value, queries: Value) -> Value:
        return builder.add(total, self.pair_products(builder, row, queries))

    def pair_products(self, builder: Value, row: Value, queries: Value) -> Value:
        shorts = self.vector(INT16, 2)
        row, queries = builder.bitcast(row, shorts), builder.bitcast(queries, shorts)
        byte = filled(shorts, 8)
        low_row = builder.and_(row, filled(shorts, 0xFF))
        low = builder.mul(low_row, builder.ashr(builder.shl(queries, byte), byte))
        high = builder.mul(builder.lshr(row, byte), builder.ashr(queries, byte))
        return builder.add(low, high)

    def finish(self, builder: Value, total: Value) -> Value:
        halves = builder.bitcast(total, self.vector(INT32))
        short = filled(halves.type, 16)
        both = builder.ashr(builder.add(halves, builder.shl(halves, short)), short)
        return super().finish(builder, both)


class AvxStep(WrappingStep):
    def pair_products(self, builder: Value, row: Value, queries: Value) -> Value:
        name = {8: "llvm.x86.avx2.pmadd.ub.sw", 16: "llvm.x86.avx512.pmaddubs.w.512"}[self.lanes]
        factors = [builder.bitcast(side, self.vector(INT8, 4)) for side in (row, queries)]
        return call(builder, name, self.vector(INT16, 2), *factors)


@dataclass(frozen=True)
class Variant:
    """A kernel for CPUs with `features`. A tile `width` vectors wide fills the registers."""

    name: str
    features: frozenset[str]
    byte_step: Step
    width: int


# Fastest first.
VARIANTS = (
    Variant("avx512-vnni", frozenset({"avx512f", "avx512bw", "avx512vnni"}), VnniStep(16), 4),
    Variant("avx512", frozenset({"avx512f", "avx512bw"}), AvxStep(16), 4),
    Variant("avx-vnni", frozenset({"avx2", "avxvnni"}), VnniStep(8), 2),
    Variant("avx2", frozenset({"avx2"}), AvxStep(8), 2),
    Variant("arm-dotprod", frozenset({"neon", "dotprod"}), ArmDotStep(4), 4),
    Variant("portable", frozenset(), WrappingStep(4), 2),
)


def best_variant(features: Set[str]) -> Variant:
    return next(variant for variant in VARIANTS if variant.features <= features)
