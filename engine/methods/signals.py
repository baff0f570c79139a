"""Signals: for one word, a score for every candidate, in standard deviations above the usual.

A candidate that a signal knows nothing of gets NaN, and a word that it knows nothing of gets None.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import tee
from typing import Protocol, Self

import numpy as np

from engine.arrays import Floats, Ints, standardised
from engine.methods.base import ImageMethod, Pair
from engine.options import Search
from engine.pack.language import SourceWord
from engine.search.query import Query
from engine.search.rescore import Rescorer

# What is usual is measured on a fixed sample, so that no score depends on the other candidates.
IMAGE_SAMPLE_WORDS = 128


@dataclass(frozen=True)
class Scores:
    """`estimates` has one entry for each candidate; `exact` takes positions in it."""

    estimates: Floats
    exact: Callable[[Ints], Floats]

    @classmethod
    def known(cls, scores: Floats) -> Self:
        return cls(scores, scores.take)


class Signal(Protocol):
    """Made for a list of target words. `candidates` are positions in that list."""

    def __call__(
        self, asked: Iterable[SourceWord], candidates: Ints, exhaustive: bool
    ) -> Iterator[Scores | None]: ...


class ImageSignal:
    """An image method's scores, from this index or, matched by spelling, the one at `place`."""

    def __init__(
        self, method: ImageMethod, pair: Pair, words: Sequence[str], place: str | None = None
    ) -> None:
        reader, source, target = pair.reader, pair.source, pair.target
        if place:
            reader = reader.other(place)
            source, target = map(reader.packed, pair.codes)
        self._searcher = searcher = reader.searcher(target)
        self._scoring = method.scoring(Pair(reader, source, searcher, progress=pair.progress))
        self._source, self._main = source, not place
        self._slots = np.array([searcher.catalogue.slots.get(word, -1) for word in words], np.int64)
        self._sample = searcher.catalogue.shuffled[:IMAGE_SAMPLE_WORDS]

    def __call__(
        self, asked: Iterable[SourceWord], candidates: Ints, exhaustive: bool
    ) -> Iterator[Scores | None]:
        slots = self._slots[candidates]
        searcher = replace(self._searcher, candidates=slots[slots >= 0], exhaustive=exhaustive)
        images, ahead = tee(map(self._images, asked))
        queries, sought = tee(self._scoring(each) for each in ahead if len(each))
        found = searcher.shortlists(sought, Search.SCAN, 1)
        return (
            self._scores(next(queries), next(found).rescorer, slots) if len(each) else None
            for each in images
        )

    def _images(self, asked: SourceWord) -> Floats:
        return (
            asked.images if self._main else self._source.images(self._source.matching(asked.word))
        )

    def _scores(self, query: Query, rescorer: Rescorer, slots: Ints) -> Scores:
        usual = query.exact(self._sample)

        def spread_over(own: Ints, scores: Floats) -> Floats:
            result = np.full(len(own), np.nan, np.float32)
            result[own >= 0] = standardised(scores, usual)
            return result

        def exact(positions: Ints) -> Floats:
            own = slots[positions]
            return spread_over(own, query.exact(own[own >= 0]))

        return Scores(spread_over(slots, rescorer.shifted()), exact)
