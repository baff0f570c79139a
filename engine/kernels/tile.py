"""The register tile: products of six rows with a few vectors of query images, and their maxima.

Queries come as a panel of 32-bit cells, shaped (groups, 1 + depth, 16): each group holds 16 images
side by side, and starts with a header that the sums begin from.
"""

from numba.core import cgutils

from engine.kernels.shapes import GROUP_IMAGES
from engine.kernels.steps import FLOAT, INT32, Step, Value, filled

TILE_ROWS = 6


def emit_tile(
    builder: Value,
    step: Step,
    width: int,
    *,
    rows: Value,
    row_count: Value,
    depth: Value,
    panel: Value,
    first_image: Value,
    best: Value,
) -> None:
    """Raise `best[image]` to that image's greatest product with any of the tile's rows."""
    index, cells = depth.type, step.vector(INT32)

    def cell_at(pointer: Value, offset: Value) -> Value:
        return builder.gep(builder.bitcast(pointer, INT32.as_pointer()), [offset], inbounds=True)

    def vector_at(pointer: Value, offset: Value, vector_type: Value = cells) -> Value:
        return builder.bitcast(cell_at(pointer, offset), vector_type.as_pointer())

    def broadcast(cell: Value) -> Value:
        single = builder.insert_element(cells(None), cell, INT32(0))
        return builder.shuffle_vector(single, single, filled(cells, 0))

    def column_of(image: Value) -> Value:
        group_size = builder.mul(builder.add(depth, index(1)), index(GROUP_IMAGES))
        group = builder.mul(builder.udiv(image, index(GROUP_IMAGES)), group_size)
        return cell_at(panel, builder.add(group, builder.urem(image, index(GROUP_IMAGES))))

    def row_start(row: int) -> Value:
        # A short tile repeats its first row, which leaves the maxima as they are.
        exists = builder.icmp_signed("<", index(row), row_count)
        return cell_at(rows, builder.select(exists, builder.mul(index(row), depth), index(0)))

    images = [builder.add(first_image, index(vector * step.lanes)) for vector in range(width)]
    columns = [column_of(image) for image in images]
    row_starts = [row_start(row) for row in range(TILE_ROWS)]
    headers = [builder.load(vector_at(column, index(0)), align=4) for column in columns]
    starts = [step.start(builder, header) for header in headers]
    totals = [[cgutils.alloca_once_value(builder, start) for start in starts] for _ in row_starts]

    with cgutils.for_range(builder, depth) as loop:
        offset = builder.mul(builder.add(loop.index, index(1)), index(GROUP_IMAGES))
        queries = [builder.load(vector_at(column, offset), align=4) for column in columns]
        for start, row_totals in zip(row_starts, totals, strict=True):
            row = broadcast(builder.load(cell_at(start, loop.index)))
            for query, total in zip(queries, row_totals, strict=True):
                builder.store(step.add(builder, builder.load(total), row, query), total)

    for vector, image in enumerate(images):
        slot = vector_at(best, image, step.vector(FLOAT))
        greatest = builder.load(slot, align=4)
        for row_totals in totals:
            product = step.finish(builder, builder.load(row_totals[vector]))
            greatest = builder.select(
                builder.fcmp_ordered(">", product, greatest), product, greatest
            )
        builder.store(greatest, slot, align=4)
