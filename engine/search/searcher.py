"""From queries to rescorers, by either search, and from a rescorer to a ranking."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints, offsets_of
from engine.kernels.avgmax import byte_panel, float_panel
from engine.pack.pack import Pack
from engine.search.neighbours import propose
from engine.search.options import Search
from engine.search.rescore import Rescorer
from engine.store.base import Hits
from engine.store.lease import Lease
from engine.vocabulary import Vocabulary
from index_config.errors import IndexBusyError

# Queries scanned together share one pass over the pack, and fill the tile.
IMAGES_PER_SCAN = 256
# Multiplications that cost no more than the calls around them.
FREE_PRODUCTS = 20_000_000


@dataclass(frozen=True)
class Proposal:
    images: Floats
    search: Search
    rescorer: Rescorer


@dataclass(frozen=True)
class Searcher:
    """Searches `candidates` of one language. They all meet `min_concreteness`, if it is given."""

    target: Vocabulary
    lease: Lease
    candidates: Ints
    min_concreteness: float | None = None

    @property
    def pack(self) -> Pack:
        return self.target.pack

    def proposals(self, queries: Iterable[Floats], search: Search, k: int) -> Iterator[Proposal]:
        """One for each query, which is a set of unit images, good for its best `k` at least."""
        batch: list[Floats] = []
        for images in queries:
            if search == Search.NEIGHBOURS:
                try:
                    yield self._neighbours(images, k)
                    continue
                except IndexBusyError:
                    search = Search.SCAN
            batch.append(images)
            if sum(map(len, batch)) >= IMAGES_PER_SCAN:
                yield from self._scan(batch)
                batch = []
        if batch:
            yield from self._scan(batch)

    def ranking(self, proposal: Proposal, k: int) -> list[tuple[int, float]]:
        """The best `k` slots with their AvgMax. Ties go to the word more alike on the whole."""
        slots, scores = proposal.rescorer.best(k)
        likeness = np.zeros(len(slots))
        _, groups, counts = np.unique(scores, return_inverse=True, return_counts=True)
        if (tied := counts[groups] > 1).any():
            centre = float_panel(proposal.images.mean(axis=0)[None], offsets_of([1]))
            likeness[tied] = self.pack.mean_products(centre, slots[tied])
        words = [self.pack.words[slot] for slot in slots.tolist()]
        order = sorted(
            zip((-scores).tolist(), -likeness.round(6), words, slots.tolist(), strict=True)
        )
        # Rounding to float16 can take a cosine just past one.
        return [(slot, min(1.0, max(-1.0, -negated))) for negated, _, _, slot in order[:k]]

    def _neighbours(self, images: Floats, k: int) -> Proposal:
        projected = self.pack.basis.projection.queries(images)
        slots = self.candidates
        if len(slots):
            slots = propose(self.pack, self._nearest, images, projected, slots, k)
        estimates = self.pack.estimate(byte_panel(projected, offsets_of([len(images)])), slots)
        return Proposal(images, Search.NEIGHBOURS, self._rescorer(images, slots, estimates[:, 0]))

    def _nearest(self, images: Floats, limit: int) -> Hits:
        return self.lease.search(images, limit, self.min_concreteness)

    def _scan(self, queries: Sequence[Floats]) -> Iterator[Proposal]:
        projected = self.pack.basis.projection.queries(np.concatenate(queries))
        panel = byte_panel(projected, offsets_of([len(images) for images in queries]))
        estimates = np.ascontiguousarray(self.pack.estimate(panel, self.candidates).T)
        for images, row in zip(queries, estimates, strict=True):
            yield Proposal(images, Search.SCAN, self._rescorer(images, self.candidates, row))

    def _rescorer(self, images: Floats, slots: Ints, estimates: Floats) -> Rescorer:
        panel = float_panel(images, offsets_of([len(images)]))
        free = int(FREE_PRODUCTS / (panel.cells.size * self.pack.mean_size))
        return Rescorer(slots, estimates, lambda some: self.pack.exact(panel, some)[:, 0], free)
