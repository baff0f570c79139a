"""The default search: Qdrant finds each image's neighbours, and a kernel turns them into words."""

from collections.abc import Callable

import numpy as np

from engine.arrays import Floats, Ints, Mask, offsets_of
from engine.kernels.avgmax import byte_panel
from engine.kernels.jit import kernel
from engine.kernels.products import dot, products
from engine.pack.pack import Pack
from engine.store.base import Hits

Nearest = Callable[[Floats, int], Hits]

# A word's hits are shared among its images, within these bounds for each.
HITS_PER_WORD, FEWEST_HITS, MOST_HITS = 2048, 16, 256
# A reply with fewer distinct images than this is asked for again, wider.
FEWEST_DISTINCT, WIDENING, WIDEST = 8, 4, 4096
SHORTLIST, SHORTLIST_PER_RESULT = 2000, 20
OFFSET_SAMPLE_WORDS = 48


def propose(
    pack: Pack, nearest: Nearest, images: Floats, projected: Floats, candidates: Ints, k: int
) -> Ints:
    """The candidates most worth scoring, in slot order."""
    slope = np.float32(pack.basis.fill.slope)
    centroids, priors = pack.centroids, pack.priors
    sample = candidates[:: max(1, len(candidates) // OFFSET_SAMPLE_WORDS)]
    best = pack.estimate(byte_panel(projected, np.arange(len(images) + 1)), sample)
    filled = slope * products(centroids[sample], projected) + priors[sample, None]
    # Qdrant's scores are whole cosines, so the offsets take back what the projection leaves out.
    offsets = (best - filled).mean(axis=0) + products(images, pack.basis.projection.mean[None])[
        :, 0
    ]

    estimates = slope * products(centroids, projected.mean(axis=0)[None])[:, 0] + priors
    limit = int(np.clip(HITS_PER_WORD // len(images), FEWEST_HITS, MOST_HITS))
    pending = np.arange(len(images))
    while len(pending):
        hits = nearest(images[pending], limit)
        crowded = _crowded(hits, limit) & (limit * WIDENING <= WIDEST)
        slots = pack.slots_of_points(hits.ids)
        _add_hits(
            estimates, slots, hits.scores, hits.offsets, np.where(crowded, -1, pending),
            slope * projected, offsets, centroids, priors,
        )  # fmt: skip
        pending, limit = pending[crowded], limit * WIDENING

    count = max(SHORTLIST, SHORTLIST_PER_RESULT * k)
    if count >= len(candidates):
        return candidates
    return candidates[np.sort(np.argpartition(-estimates[candidates], count)[:count])]


def _crowded(hits: Hits, limit: int) -> Mask:
    """Which replies were used up by copies of a few images, seen as runs of equal scores."""
    changes = offsets_of(np.append(True, hits.scores[1:] != hits.scores[:-1]))
    distinct = np.diff(changes[hits.offsets])
    crowded: Mask = (np.diff(hits.offsets) == limit) & (distinct < FEWEST_DISTINCT)
    return crowded


@kernel
def _add_hits(
    estimates: Floats,
    slots: Ints,
    scores: Floats,
    bounds: Ints,
    images: Ints,
    sloped: Floats,
    offsets: Floats,
    centroids: Floats,
    priors: Floats,
) -> None:
    """Replace the fill by the best hit, wherever an image has one in a word."""
    last_seen_by = np.full(len(estimates), -1)
    for reply, image in enumerate(images):
        if image < 0:
            continue
        for hit in range(bounds[reply], bounds[reply + 1]):
            slot = slots[hit]
            if slot >= 0 and last_seen_by[slot] != image:
                last_seen_by[slot] = image
                fill = dot(sloped[image], centroids[slot]) + priors[slot] + offsets[image]
                estimates[slot] += (scores[hit] - fill) / len(offsets)
