"""Signals: for one word, a score for every candidate, in standard deviations above the usual.

A candidate that a signal knows nothing of gets NaN, and a word that it knows nothing of gets None.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import tee
from typing import Protocol, Self

import numpy as np

from engine.arrays import Floats, Ints, standardised
from engine.rerank.text import TextScorer
from engine.search.options import Search
from engine.search.scoring import Scoring
from engine.search.searcher import Proposal, Searcher
from engine.vocabulary import Asked, Vocabulary
from index_config.words import folded

# What is usual is measured on a fixed sample, so that no score depends on the other candidates.
IMAGE_SAMPLE_WORDS, SPELLING_SAMPLE_WORDS = 128, 2000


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
        self, asked: Iterable[Asked], candidates: Ints, exhaustive: bool
    ) -> Iterator[Scores | None]: ...


class ImageSignal:
    """An image method's scores. An index other than the `main` one is matched by spelling."""

    def __init__(
        self,
        source: Vocabulary,
        searcher: Searcher,
        scoring: Scoring,
        words: Sequence[str],
        main: bool,
    ) -> None:
        self._source, self._searcher, self._scoring, self._main = source, searcher, scoring, main
        self._slots = np.array([searcher.pack.slots.get(word, -1) for word in words], np.int64)
        self._sample = searcher.pack.shuffled[:IMAGE_SAMPLE_WORDS]

    def __call__(
        self, asked: Iterable[Asked], candidates: Ints, exhaustive: bool
    ) -> Iterator[Scores | None]:
        slots = self._slots[candidates]
        searcher = replace(self._searcher, candidates=slots[slots >= 0], exhaustive=exhaustive)
        images, ahead = tee(map(self._images, asked))
        queries = (self._scoring(each) for each in ahead if len(each))
        proposals = searcher.proposals(queries, Search.SCAN, 1)
        return (self._scores(next(proposals), slots) if len(each) else None for each in images)

    def _images(self, asked: Asked) -> Floats:
        return (
            asked.images if self._main else self._source.images(self._source.matching(asked.word))
        )

    def _scores(self, proposal: Proposal, slots: Ints) -> Scores:
        usual = proposal.query.exact(self._sample)

        def spread_over(own: Ints, scores: Floats) -> Floats:
            result = np.full(len(own), np.nan, np.float32)
            result[own >= 0] = standardised(scores, usual)
            return result

        def exact(positions: Ints) -> Floats:
            own = slots[positions]
            return spread_over(own, proposal.query.exact(own[own >= 0]))

        return Scores(spread_over(slots, proposal.rescorer.shifted()), exact)


class SpellingSignal:
    """One less the edit distance over the longer word's length. If `raw`, it is left as that."""

    def __init__(self, target: Vocabulary, raw: bool = False) -> None:
        self._words = np.array([folded(word) for word in target.pack.words], object)
        self._sample = None if raw else self._words[target.pack.shuffled[:SPELLING_SAMPLE_WORDS]]

    def __call__(
        self, asked: Iterable[Asked], candidates: Ints, exhaustive: bool
    ) -> Iterator[Scores | None]:
        words = self._words[candidates].tolist()
        for each in asked:
            scores = _similarities(each.word, words)
            if self._sample is not None:
                scores = standardised(scores, _similarities(each.word, self._sample.tolist()))
            yield Scores.known(scores)


def _similarities(word: str, others: Sequence[str]) -> Floats:
    from rapidfuzz import distance, process

    table = process.cdist([folded(word)], others, scorer=distance.Levenshtein.normalized_similarity)
    return np.asarray(table[0], np.float32)


class TextSignal:
    def __init__(self, scorer: TextScorer, words: Sequence[str]) -> None:
        self._scorer, self._columns = scorer, scorer.columns(words)

    def __call__(
        self, asked: Iterable[Asked], candidates: Ints, exhaustive: bool
    ) -> Iterator[Scores | None]:
        columns = self._columns[candidates]
        for each in asked:
            known = folded(each.word) in self._scorer.sources
            yield Scores.known(self._scorer.scores(folded(each.word), columns)) if known else None
