"""From queries to rescorers, by either search."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from engine.arrays import Floats, Ints
from engine.kernels.device import choose_device
from engine.options import Search
from engine.pack.catalogue import Catalogue
from engine.pack.language import Language
from engine.pack.projection import Tier
from engine.search.neighbours import promise
from engine.search.query import Query
from engine.search.rescore import Rescorer
from engine.search.server import score_promising
from engine.search.shortlist import Shortlist
from engine.store.points import Hits, Searchable
from index_config.errors import IndexBusyError

# Queries scanned together share one pass over the pack, and fill the tile.
IMAGES_PER_SCAN, QUERIES_PER_SCAN = 512, 32
IMAGES_PER_DEVICE_SCAN, QUERIES_PER_DEVICE_SCAN = 32_768, 256
# Importing torch and filling the GPU take about as long as scanning this many pairs of images.
FEWEST_DEVICE_PAIRS = 5e10
# Up to here, a whole scan costs less than Qdrant takes to find hits, even once it is open.
MOST_IMAGES_SCANNED = 2_000_000
# Up to this many images, a scan of them all is no slower than choosing some by their means.
MOST_SCANNED_WHOLE, FEWEST_BY_MEANS = 50_000, 256
SHORTLIST, SHORTLIST_PER_RESULT, LENGTHENING = 2000, 20, 3
SHORTLIST_SHARE = 0.1
FEWEST_REFINED, NARROWEST_TILE = 400, 8
# Multiplications that cost no more than the calls around them.
FREE_BYTE_PRODUCTS, FREE_FLOAT_PRODUCTS = 100_000_000, 500_000


@dataclass(frozen=True)
class Searcher:
    """Searches `candidates` of one language. They all meet `min_concreteness`, if it is given.

    With `leaders_only`, a shortlist may leave out words that cannot be among the best.
    """

    target: Language
    collection: Searchable
    candidates: Ints
    min_concreteness: float | None = None
    exhaustive: bool = False
    leaders_only: bool = False

    @property
    def catalogue(self) -> Catalogue:
        return self.target.catalogue

    def shortlists(self, queries: Iterable[Query], search: Search, k: int) -> Iterator[Shortlist]:
        """One for each query, good for its best `k` at least."""
        remaining, everything = iter(queries), self.candidates
        if (first := next(remaining, None)) is None:
            return
        remaining = chain([first], remaining)
        is_large = self.catalogue.images > MOST_SCANNED_WHOLE and len(everything) > FEWEST_BY_MEANS
        by_means = self.leaders_only and first.follows_means and is_large
        if search == Search.AUTO and not by_means and self.catalogue.images > MOST_IMAGES_SCANNED:
            search = Search.NEIGHBOURS
        if self.exhaustive:
            for query in remaining:
                yield self._scored(query, Search.SCAN, everything, query.exact(everything))
        elif not self.catalogue.is_packed:
            for query in remaining:
                scored = score_promising(self.nearest, query, everything, k)
                yield self._scored(query, Search.NEIGHBOURS, *scored)
        elif search == Search.GPU:
            yield from self._on_device(remaining, k)
        elif search == Search.NEIGHBOURS:
            for query in remaining:
                try:
                    yield self._neighbours(query, k)
                except IndexBusyError:
                    remaining = chain([query], remaining)
                    break
        # A lookup that might have asked Qdrant is answered before the next word is read.
        for batch in _batches(remaining, IMAGES_PER_SCAN if search == Search.SCAN else 1):
            if by_means:
                yield from self._by_means(batch, k)
            else:
                yield from self._estimate(batch, everything, Search.SCAN, k)

    def _by_means(self, queries: Sequence[Query], k: int) -> Iterator[Shortlist]:
        """Only the words that their means leave in doubt have any images read."""
        slots = self.candidates
        for query, guesses in zip(queries, queries[0].from_means(queries, slots), strict=True):
            first = Rescorer(slots, guesses, query.fine_estimates, FEWEST_BY_MEANS)
            yield self._estimated(query, Search.SCAN, *first.contenders(k))

    def _on_device(self, queries: Iterable[Query], k: int) -> Iterator[Shortlist]:
        from engine.search.gpu import device_shortlists
        from engine.search.resident import Resident

        language = self.target.derived.get(Search.GPU, lambda: Resident(self.catalogue))
        for batch in _batches(queries, IMAGES_PER_DEVICE_SCAN, QUERIES_PER_DEVICE_SCAN):
            yield from device_shortlists(language, batch, self.candidates, k)

    def _scored(self, query: Query, search: Search, slots: Ints, scores: Floats) -> Shortlist:
        """A shortlist that estimates nothing."""
        by_slot = np.empty(len(self.catalogue.live), np.float32)
        by_slot[slots] = scores
        return _shortlist(query, search, Rescorer(slots, scores, by_slot.take, len(slots)))

    def _neighbours(self, query: Query, k: int) -> Shortlist:
        candidates = self.candidates
        guesses = promise(self.nearest, query, candidates) if len(candidates) else np.empty(0)
        count = max(SHORTLIST, SHORTLIST_PER_RESULT * k, int(SHORTLIST_SHARE * len(candidates)))
        while count < len(candidates):
            chosen = np.sort(np.argpartition(-guesses, count)[:count])
            shortlist = next(self._estimate([query], candidates[chosen], Search.NEIGHBOURS, k))
            # A leader from the doubtful half of the shortlist hints at others beyond it.
            if guesses[chosen[shortlist.rescorer.leaders(k)]].min() >= np.median(guesses[chosen]):
                return shortlist
            count *= LENGTHENING
        return next(self._estimate([query], candidates, Search.NEIGHBOURS, k))

    def nearest(self, vectors: Floats, limit: int) -> Hits:
        return self.collection.search(vectors, limit, self.min_concreteness)

    def _estimate(
        self, queries: Sequence[Query], slots: Ints, search: Search, k: int
    ) -> Iterator[Shortlist]:
        """Each query's tiers depend on it alone, so batching cannot change an answer."""
        width = len(queries[0].compressed.basis.projection.axes[Tier.FINE])
        cheap = {query: self._free(FREE_BYTE_PRODUCTS, query, width) for query in queries}
        estimates: dict[Query, Floats] = {}
        if small := [query for query in queries if cheap[query] >= len(slots)]:
            estimates |= zip(small, small[0].estimates(small, slots, Tier.FINE), strict=True)
        if large := [query for query in queries if query not in estimates]:
            coarse = large[0].estimates(large, slots, Tier.COARSE)
            for query, own in zip(large, coarse, strict=True):
                free = max(FEWEST_REFINED, cheap[query])
                estimates[query] = Rescorer(slots, own, query.fine_estimates, free).refined(k)
        yield from (self._estimated(query, search, slots, estimates[query]) for query in queries)

    def _estimated(self, query: Query, search: Search, slots: Ints, estimates: Floats) -> Shortlist:
        free = self._free(FREE_FLOAT_PRODUCTS, query, self.catalogue.dimension)
        return _shortlist(query, search, Rescorer(slots, estimates, query.exact, free))

    def _free(self, products: int, query: Query, width: int) -> int:
        """How many words that many products can score."""
        return int(
            products / (max(len(query.probes), NARROWEST_TILE) * width * self.catalogue.mean_size)
        )


def bulk_search(source: Language, target: Language, words: int) -> Search:
    """What `auto` chooses for this many words: a CUDA GPU, if the work repays starting it."""
    pairs = words * source.catalogue.mean_size * target.catalogue.images
    worth_it = pairs >= FEWEST_DEVICE_PAIRS or Search.GPU in target.derived
    return Search.GPU if worth_it and choose_device().startswith("cuda") else Search.SCAN


def _shortlist(query: Query, search: Search, rescorer: Rescorer) -> Shortlist:
    words = query.catalogue.words
    return Shortlist(words, rescorer, lambda: query.temperature, search, query.likeness)


def _batches(
    queries: Iterable[Query], images: int, most: int = QUERIES_PER_SCAN
) -> Iterator[list[Query]]:
    batch, size = list[Query](), 0
    for query in queries:
        batch.append(query)
        size += len(query.given)
        if len(batch) == most or size >= images:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
