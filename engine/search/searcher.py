"""From queries to rescorers, by either search."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints, offsets_of
from engine.kernels.avgmax import byte_panel
from engine.pack.pack import Pack
from engine.search.neighbours import promise
from engine.search.options import Search
from engine.search.rescore import Rescorer
from engine.search.scoring import Query
from engine.store.base import Hits
from engine.store.lease import Lease
from engine.vocabulary import Vocabulary
from index_config.errors import IndexBusyError

# Queries scanned together share one pass over the pack, and fill the tile.
IMAGES_PER_SCAN, QUERIES_PER_SCAN = 256, 32
SHORTLIST, SHORTLIST_PER_RESULT, LENGTHENING = 2000, 20, 3
# Multiplications that cost no more than the calls around them.
FREE_PRODUCTS = 10_000_000


@dataclass(frozen=True)
class Proposal:
    query: Query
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

    def proposals(self, queries: Iterable[Query], search: Search, k: int) -> Iterator[Proposal]:
        """One for each query, good for its best `k` at least."""
        batch: list[Query] = []
        for query in queries:
            if search == Search.NEIGHBOURS:
                try:
                    yield self._neighbours(query, k)
                    continue
                except IndexBusyError:
                    search = Search.SCAN
            batch.append(query)
            images = sum(len(each.probes) for each in batch)
            if images >= IMAGES_PER_SCAN or len(batch) == QUERIES_PER_SCAN:
                yield from self._estimate(batch, self.candidates, Search.SCAN)
                batch = []
        if batch:
            yield from self._estimate(batch, self.candidates, Search.SCAN)

    def exhaustive(self, query: Query) -> Proposal:
        """A proposal that estimates nothing."""
        scores = np.empty(len(self.pack.live), np.float32)
        scores[self.candidates] = query.exact(self.candidates)
        rescorer = Rescorer(self.candidates, scores[self.candidates], scores.take, len(scores))
        return Proposal(query, Search.SCAN, rescorer)

    def _neighbours(self, query: Query, k: int) -> Proposal:
        candidates = self.candidates
        guesses = promise(self._nearest, query, candidates) if len(candidates) else np.empty(0)
        count = max(SHORTLIST, SHORTLIST_PER_RESULT * k)
        while count < len(candidates):
            chosen = np.sort(np.argpartition(-guesses, count)[:count])
            proposal = next(self._estimate([query], candidates[chosen], Search.NEIGHBOURS))
            # A leader from the doubtful half of the shortlist hints at others beyond it.
            if guesses[chosen[proposal.rescorer.leaders(k)]].min() >= np.median(guesses[chosen]):
                return proposal
            count *= LENGTHENING
        return next(self._estimate([query], candidates, Search.NEIGHBOURS))

    def _nearest(self, vectors: Floats, limit: int) -> Hits:
        return self.lease.search(vectors, limit, self.min_concreteness)

    def _estimate(
        self, queries: Sequence[Query], slots: Ints, search: Search
    ) -> Iterator[Proposal]:
        groups = [np.diff(query.bounds) for query in queries]
        projected = np.concatenate([query.projected for query in queries])
        coded = self.pack.estimate(byte_panel(projected, offsets_of(np.concatenate(groups))), slots)
        columns = np.split(coded, offsets_of([len(each) for each in groups])[1:-1], axis=1)
        for query, own in zip(queries, columns, strict=True):
            free = int(FREE_PRODUCTS / (query.panel.cells.size * self.pack.mean_size))
            rescorer = Rescorer(slots, query.estimates(own, slots), query.exact, free)
            yield Proposal(query, search, rescorer)
