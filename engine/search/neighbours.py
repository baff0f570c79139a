"""The default search: Qdrant finds each image's neighbours, and a kernel turns them into words."""

from collections.abc import Callable, Iterator

import numpy as np

from engine.arrays import Floats, Ints, Mask, offsets_of
from engine.kernels.avgmax import byte_panel
from engine.kernels.products import products
from engine.pack.pack import Pack
from engine.pack.projection import Tier
from engine.search.query import Query
from engine.store.points import Hits

Nearest = Callable[[Floats, int], Hits]

# A word with fewer images than this gets more hits for each.
FEW_IMAGES, MOST_HITS = 16, 256
# A hit also vouches for the near misses around it, so what it adds to the fill counts severalfold.
HIT_WEIGHT = 3.0
# A reply with fewer distinct images than this is asked for again, wider.
FEWEST_DISTINCT, WIDENING, WIDEST = 8, 4, 4096
OFFSET_SAMPLE_WORDS = 48


def promise(nearest: Nearest, query: Query, candidates: Ints) -> Floats:
    """For each candidate, a guess at its score from Qdrant's hits and the fill."""
    pack = query.compressed
    slope = np.float32(pack.basis.fill.slope)
    rough = slope * query.rough_likeness + pack.priors
    images, slots, scores = all_hits(nearest, query)
    if query.greatest:
        # A word with a hit is known to be better than any that the fill guesses at.
        rough += scores.min(initial=0) - rough.max()
        np.maximum.at(rough, slots, scores)
    else:
        from engine.kernels.small_loops import add_hits

        sloped = slope * query.projected(Tier.FINE)
        offsets = _offsets(pack, query, sloped, candidates)
        fill = sloped, offsets, pack.centroids, pack.priors
        add_hits(rough, images, slots, scores, *fill, HIT_WEIGHT)
    return query.guesses(rough)[candidates]


def all_hits(nearest: Nearest, query: Query) -> tuple[Ints, Ints, Floats]:
    """The probe, the word's slot and the product of each hit. A probe's hits come best first."""
    images, slots, scores = map(np.concatenate, zip(*_hits(nearest, query), strict=True))
    return images, slots, scores


def _hits(nearest: Nearest, query: Query) -> Iterator[tuple[Ints, Ints, Floats]]:
    probes = query.probes
    # Qdrant quantises a query on the scale of the stored vectors, which are unit.
    lengths = np.sqrt(np.einsum("ij,ij->i", probes, probes)).clip(min=1e-12)
    limit = min(MOST_HITS, query.hits_per_image * max(1, FEW_IMAGES // len(probes)))
    pending = np.arange(len(probes))
    while len(pending):
        hits = nearest(probes[pending] / lengths[pending, None], limit)
        crowded = _crowded(hits, limit) & (limit * WIDENING <= WIDEST)
        counts, slots = np.diff(hits.offsets), query.catalogue.slots_of(hits)
        kept = np.repeat(~crowded, counts) & (slots >= 0)
        images = np.repeat(pending, counts)[kept]
        yield images, slots[kept], hits.scores[kept] * lengths[images]
        pending, limit = pending[crowded], limit * WIDENING


def _crowded(hits: Hits, limit: int) -> Mask:
    """Which replies were used up by copies of a few images, seen as runs of equal scores."""
    changes = offsets_of(np.append(True, hits.scores[1:] != hits.scores[:-1]))
    distinct = np.diff(changes[hits.offsets])
    crowded: Mask = (np.diff(hits.offsets) == limit) & (distinct < FEWEST_DISTINCT)
    return crowded


def _offsets(pack: Pack, query: Query, sloped: Floats, candidates: Ints) -> Floats:
    """What the fill lacks for each probe, on average over a sample of words."""
    sample = candidates[:: max(1, len(candidates) // OFFSET_SAMPLE_WORDS)]
    best = pack.estimate(
        byte_panel(query.projected(Tier.FINE), np.arange(len(sloped) + 1)), sample, Tier.FINE
    )
    filled = products(pack.centroids[sample], sloped) + pack.priors[sample, None]
    # Qdrant's scores are whole products, so the offsets take back the part shared by all words.
    offsets: Floats = (best - filled).mean(axis=0) + pack.basis.projection.shared(query.probes)
    return offsets
