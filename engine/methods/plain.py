"""Methods written as a plain function, which is all that a researcher's own needs to be."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats, Ints
from engine.kernels.products import read_only
from engine.methods.base import Method, Pair, Ranker
from engine.methods.confidence import ANY_METHOD, RIVALS, Confidence
from engine.options import Search
from engine.pack.language import Language, SourceWord
from engine.search.query import TEMPERATURE_SHARE, Query
from engine.search.rescore import Rescorer
from engine.search.shortlist import Shortlist
from index_config.errors import InputError

# The scale of the scores is measured on a fixed sample, so that no search changes it.
SCALE_SAMPLE_WORDS = 256


@dataclass(frozen=True, eq=False)
class Words:
    """Some of a language's words. `numbers` gives each one's place among all of them."""

    _language: Language
    numbers: Ints

    @classmethod
    def of(cls, language: Language) -> "Words":
        return cls(language, np.arange(len(language.catalogue.slots)))

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def lang(self) -> str:
        return self._language.code

    @cached_property
    def words(self) -> list[str]:
        return [self._language.catalogue.words[slot] for slot in self._slots.tolist()]

    @cached_property
    def means(self) -> Floats:
        """A row for each word: the mean of its images."""
        return read_only(self._language.catalogue.means[self._slots])

    @property
    def images(self) -> Iterator[Floats]:
        """For each word in turn, its images as unit rows."""
        return (self._language.images([slot]) for slot in self._slots.tolist())

    @cached_property
    def _slots(self) -> Ints:
        return self._language.catalogue.candidates()[self.numbers]


Scorer = Callable[[SourceWord, Words], ArrayLike]
"""A score for each candidate: the higher the better, or NaN to leave it out."""


class Fittable(Protocol):
    """A method that first looks at all the words of both languages."""

    def fit(self, source: Words, target: Words) -> Scorer: ...


class Plain(Method):
    def __init__(self, given: Scorer | Fittable, name: str | None = None) -> None:
        if isinstance(given, type) or not (callable(given) or hasattr(given, "fit")):
            raise InputError(
                f"{given!r:.60} is no method. Give a method's name, a function of a word and its "
                "candidates, or an object whose `fit` returns such a function."
            )
        own = getattr(given, "name", None) or getattr(given, "__name__", type(given).__name__)
        self._given, self.name = given, name or str(own)
        self.label = str(getattr(given, "label", ""))

    def ranker(self, pair: Pair) -> Ranker:
        given = self._given
        if not hasattr(given, "fit"):
            return _PlainRanker(self.name, given, pair)

        def fitted() -> Scorer:
            # Each pair fits a copy, in case `fit` keeps what it learns in the object.
            scorer = copy(given).fit(Words.of(pair.source), Words.of(pair.target))
            if not callable(scorer):
                raise InputError(
                    f'The `fit` of the method "{self.name}" must return a function of a word and '
                    f"its candidates, not {scorer!r:.60}."
                )
            return scorer

        # It is fitted again once a setting is changed. Arrays can be compared only by identity.
        settings = [given, *getattr(given, "__dict__", {}).values()]
        scorer = pair.kept(f"method {self.name}", fitted, list(map(id, settings)), settings)
        return _PlainRanker(self.name, scorer, pair)

    def confidence(self, pair: Pair) -> Confidence:
        return pair.regression(ANY_METHOD)


class _PlainRanker(Ranker):
    def __init__(self, name: str, scorer: Scorer, pair: Pair) -> None:
        self._name, self._scorer, self._pair = name, scorer, pair
        candidates, catalogue = pair.searcher.candidates, pair.target.catalogue
        self._everything = self._words(candidates)
        self._sample = np.intersect1d(catalogue.shuffled[:SCALE_SAMPLE_WORDS], candidates)

    def shortlists(self, asked: Iterable[SourceWord], k: int) -> Iterator[Shortlist]:
        for word in asked:
            slots, search = self._proposed(word, k)
            whole = len(slots) == len(self._everything)
            scores = self._scores(word, self._everything if whole else self._words(slots))
            yield self._shortlist(slots[~np.isnan(scores)], scores[~np.isnan(scores)], search)

    def _proposed(self, word: SourceWord, k: int) -> tuple[Ints, Search]:
        """Nothing is known of the score, so Qdrant narrows the candidates only on request."""
        searcher = self._pair.searcher
        if self._pair.search != Search.NEIGHBOURS:
            return searcher.candidates, Search.SCAN
        query = Query(searcher.catalogue, word.images)
        (found,) = searcher.shortlists([query], Search.NEIGHBOURS, k)
        return np.union1d(found.rescorer.slots, self._sample), found.search

    def _words(self, slots: Ints) -> Words:
        target = self._pair.target
        return Words(target, target.catalogue.candidates().searchsorted(slots))

    def _scores(self, word: SourceWord, candidates: Words) -> Floats:
        if not len(candidates):
            return np.empty(0, np.float32)
        given = self._scorer(replace(word, given=read_only(word.images)), candidates)
        try:
            with np.errstate(over="ignore"):
                scores = np.array(list(given) if isinstance(given, Iterator) else given, np.float32)
            if scores.shape == (len(candidates),) and not np.isposinf(scores).any():
                return np.where(np.isinf(scores), np.nan, scores)
        except (TypeError, ValueError):
            pass
        raise InputError(
            f'The method "{self._name}" must give one finite number, or NaN, for each of the '
            f'{len(candidates):,} candidates. For "{word.word}" it gave {given!r:.60}.'
        )

    def _shortlist(self, slots: Ints, scores: Floats, search: Search) -> Shortlist:
        words, rescorer = self._pair.target.catalogue.words, Rescorer.known(slots, scores)

        def temperature() -> float:
            usual = scores[np.isin(slots, self._sample, kind="table")]
            # The sample shows no scale if the method passes over most words, or ties them.
            if len(usual) < RIVALS or usual.min() == usual.max():
                usual = scores
            return TEMPERATURE_SHARE * float(usual.std(dtype=np.float64))

        return Shortlist(words, rescorer, temperature, search)
