"""A method, made ready to give words their best translations: by pictures, or from a list."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, tee

from engine.arrays import Doubles
from engine.methods.avgmax import AvgMax
from engine.methods.base import Listed, Method, Pair
from engine.methods.confidence import RIVALS, Best
from engine.options import Search
from engine.pack.language import SourceWord
from engine.results.lookups import Translation
from engine.search.query import Query
from engine.search.shortlist import Shortlist

Guess = tuple[tuple[Translation, ...], Search]
"""A word's translations, and the search that found them."""


class Guesser(ABC):
    method: Method
    target: str
    search: Search

    @abstractmethod
    def guesses(self, words: Iterable[SourceWord], batch: int) -> Iterator[Guess]:
        """It reads `batch` words before it answers the first."""

    def knows(self, word: str) -> bool:
        """Whether it can translate this word without images."""
        return False


@dataclass
class FromList(Guesser):
    method: Method
    listed: Listed
    k: int
    min_concreteness: float | None

    def __post_init__(self) -> None:
        self.target, self.search = self.listed.code, Search.SCAN

    def guesses(self, words: Iterable[SourceWord], batch: int) -> Iterator[Guess]:
        remaining = iter(words)
        while some := [each.images for each in islice(remaining, batch)]:
            for found in self.listed.translations(some, self.k, self.min_concreteness):
                yield found, self.search


class ByPictures(Guesser):
    def __init__(self, method: Method, pair: Pair, k: int) -> None:
        self.method, self.target, self.search = method, pair.target.code, pair.search
        self._pair, self._k = pair, k
        self._ranker, self._confidence = method.ranker(pair), method.confidence(pair)
        # Words that the filter hides are rivals all the same.
        unfiltered = replace(pair, searcher=pair.reader.searcher(pair.target))
        self._unfiltered = method.ranker(unfiltered) if pair.searcher.min_concreteness else None

    def knows(self, word: str) -> bool:
        return self._ranker.knows(word)

    def guesses(self, words: Iterable[SourceWord], batch: int) -> Iterator[Guess]:
        depth, (asked, ahead, *spare) = max(self._k, RIVALS), tee(words, 2 + bool(self._unfiltered))
        found = self._ranker.shortlists(ahead, depth)
        unfiltered = self._unfiltered.shortlists(spare[0], RIVALS) if self._unfiltered else None
        while some := list(islice(asked, batch)):
            shortlists = list(islice(found, len(some)))
            shown = rivals = [Best.of(each, depth) for each in shortlists]
            if unfiltered:
                rivals = [Best.of(each, RIVALS) for each in islice(unfiltered, len(some))]
            judged = zip(
                some, shortlists, shown, self._confidence(some, rivals, shown), strict=True
            )
            for word, shortlist, best, confidences in judged:
                yield self._translations(word, shortlist, best, confidences), shortlist.search

    def _translations(
        self, asked: SourceWord, shortlist: Shortlist, best: Best, confidences: Doubles
    ) -> tuple[Translation, ...]:
        pack, slots = self._pair.target.catalogue, best.slots[: self._k]
        pictured = slots[slots < len(pack.words)]
        concreteness = dict(
            zip(pictured.tolist(), pack.concreteness[pictured].tolist(), strict=True)
        )
        avgmaxes = shortlist.avgmaxes
        if not avgmaxes and len(asked.given) and len(pictured):
            own = isinstance(self.method, AvgMax)
            scores = best.scores if own else Query(pack, asked.given).exact(pictured)
            avgmaxes = dict(zip(pictured.tolist(), scores.tolist(), strict=False))
        ranked = zip(slots.tolist(), best.scores.tolist(), confidences.tolist(), strict=False)
        return tuple(
            Translation(
                word=shortlist.words[slot],
                score=cosine(score) if self.method.gives_cosines else score,
                avgmax=cosine(avgmaxes[slot]) if slot in avgmaxes else None,
                confidence=confidence,
                concreteness=concreteness.get(slot),
            )
            for slot, score, confidence in ranked
        )


def cosine(score: float) -> float:
    """Rounding to float16 can take a cosine just past one."""
    return min(1.0, max(-1.0, score))
