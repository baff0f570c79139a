"""The two Triton kernels. Neither writes a product to memory: only maxima and their means.

They multiply in float16 and sum in float32.
"""

import triton
import triton.language as tl


@triton.jit
def scan(
    probes: tl.tensor,
    weights: tl.tensor,
    tiles: tl.tensor,
    tile_starts: tl.tensor,
    out: tl.tensor,
    probe_blocks: int,
    columns: int,
    WIDTH: tl.constexpr,
    PROBES: tl.constexpr,
    WORDS: tl.constexpr,
    GROUP: tl.constexpr,
) -> None:
    """A block of probes against a block of words.

    A tile holds one image of each of the words, so the maximum never crosses threads.
    """
    # Neighbouring programs share their words, which then come from the cache.
    block, words = tl.program_id(0) % probe_blocks, tl.program_id(0) // probe_blocks
    own, axes = block * PROBES + tl.arange(0, PROBES), tl.arange(0, WIDTH)
    lanes = tl.arange(0, WORDS)
    query = tl.load(probes + own[:, None] * WIDTH + axes[None, :])
    first, last = tl.load(tile_starts + words), tl.load(tile_starts + words + 1)
    cells = tiles + first.to(tl.int64) * (WORDS * WIDTH) + lanes[None, :] * WIDTH + axes[:, None]
    best = tl.full((PROBES, WORDS), float("-inf"), tl.float32)
    for _ in range(first, last):
        best = tl.maximum(best, tl.dot(query, tl.load(cells)))
        cells += WORDS * WIDTH
    terms = tl.reshape(best * tl.load(weights + own)[:, None], (PROBES // GROUP, GROUP, WORDS))
    groups = (block * (PROBES // GROUP) + tl.arange(0, PROBES // GROUP)).to(tl.int64)
    tl.store(out + groups[:, None] * columns + words * WORDS + lanes[None, :], tl.sum(terms, 1))


@triton.jit
def rescore(
    probes: tl.tensor,
    remainders: tl.tensor,
    probe_starts: tl.tensor,
    rows: tl.tensor,
    row_starts: tl.tensor,
    queries: tl.tensor,
    words: tl.tensor,
    out: tl.tensor,
    depth: int,
    DIMENSION: tl.constexpr,
    PROBES: tl.constexpr,
    ROWS: tl.constexpr,
    STEP: tl.constexpr,
    REMAINDERS: tl.constexpr,
    GREATEST: tl.constexpr,
) -> None:
    """The exact score of one query and one word. `remainders` are what float16 drops of a probe."""
    pair = tl.program_id(0)
    query, word = tl.load(queries + pair // depth), tl.load(words + pair)
    first, last = tl.load(probe_starts + query), tl.load(probe_starts + query + 1)
    low, high = tl.load(row_starts + word), tl.load(row_starts + word + 1)
    total, peak = 0.0, float("-inf")
    for start in range(first, last, PROBES):
        own = start + tl.arange(0, PROBES)
        # The last probe and the last row repeat to fill a tile, which changes no maximum.
        own_cells = tl.minimum(own, last - 1).to(tl.int64)[:, None] * DIMENSION
        best = tl.full((PROBES,), float("-inf"), tl.float32)
        for row in range(low, high, ROWS):
            row_cells = tl.minimum(row + tl.arange(0, ROWS), high - 1).to(tl.int64) * DIMENSION
            sums = tl.zeros((PROBES, ROWS), tl.float32)
            for axis in range(0, DIMENSION, STEP):
                axes = axis + tl.arange(0, STEP)
                images = tl.load(rows + row_cells[None, :] + axes[:, None])
                sums = tl.dot(tl.load(probes + own_cells + axes[None, :]), images, sums)
                if REMAINDERS:
                    sums = tl.dot(tl.load(remainders + own_cells + axes[None, :]), images, sums)
            best = tl.maximum(best, tl.max(sums, 1))
        total += tl.sum(tl.where(own < last, best, 0.0))
        peak = tl.maximum(peak, tl.max(best))
    tl.store(out + pair, peak if GREATEST else total / (last - first))
