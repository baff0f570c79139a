"""What a method is, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from engine.arrays import Floats, Ints
from engine.methods.confidence import Confidence, Regression
from engine.methods.witness import Witness
from engine.options import Search
from engine.pack.language import Language, SourceWord, Vocabulary
from engine.progress import Progress, silent
from engine.reader import Reader
from engine.results.lookups import Translation
from engine.search.query import Scoring
from engine.search.rescore import Rescorer
from engine.search.searcher import Searcher
from engine.search.shortlist import Shortlist

Value = TypeVar("Value")


@dataclass(frozen=True)
class Pair:
    """Two languages, and how the target's words are searched.

    Unless `pictured_only`, a method may offer words that have no images. If `sourceless`, the
    pictures to translate are of no indexed language, and `source` is the target, standing in.
    """

    reader: Reader
    source: Language
    searcher: Searcher
    search: Search = Search.SCAN
    progress: Progress = silent
    pictured_only: bool = False
    sourceless: bool = False

    @property
    def target(self) -> Language:
        return self.searcher.target

    @property
    def codes(self) -> tuple[str, str]:
        return self.source.code, self.target.code

    @property
    def is_whole(self) -> bool:
        """False for an evaluation's subsets of the languages, whose statistics are not stored."""
        return self.reader.is_whole(self.source) and self.reader.is_whole(self.target)

    def regression(self, method: str) -> Regression:
        """The usual confidence, with the weights that were fitted for this method."""
        source, target = None if self.sourceless else self.source.catalogue, self.target.catalogue
        witness = self.kept(
            "witness" if source else "lone witness", lambda: Witness(source, target)
        )
        return Regression(method, witness, len(target.live))

    def kept(self, name: str, make: Callable[[], Value], *basis: object) -> Value:
        """Made once, and again only when a language or the rest of its `basis` has changed."""
        stamps = self.source.catalogue.stamp, self.target.catalogue.stamp
        # What is made from a subset goes when the subset does.
        subsets = (side for side in (self.source, self.target) if not self.reader.is_whole(side))
        return next(subsets, self.reader).derived.get((name, *self.codes), make, (*stamps, *basis))


class Ranker(ABC):
    """A method, made ready for a pair of languages."""

    @abstractmethod
    def shortlists(self, asked: Iterable[SourceWord], k: int) -> Iterator[Shortlist]:
        """One for each word, good for its best `k` at least."""

    def knows(self, word: str) -> bool:
        """Whether it can translate this word without images."""
        return False


class Method(ABC):
    """A way to score translations. `engine.methods.registry` lists those that have a name."""

    name: str
    label = ""
    """A few words for a menu. Without them, the name is shown."""
    needs_packs = True
    """False if it can also search images that stay on a server."""
    gives_cosines = False

    @abstractmethod
    def ranker(self, pair: Pair) -> Ranker: ...

    def confidence(self, pair: Pair) -> Confidence:
        return pair.regression(self.name)

    def is_ready(self, reader: Reader, source: str, target: str) -> bool:
        return True

    def trained_words(self, reader: Reader, source: str, target: str) -> Collection[str]:
        """The source words that it has learnt from, which an evaluation must leave out."""
        return ()


class ImageMethod(Method):
    """One that turns a word's images into a `Query`, which every search can then speed up."""

    needs_packs = False

    @abstractmethod
    def scoring(self, pair: Pair) -> Scoring: ...

    def ranker(self, pair: Pair) -> Ranker:
        return _ImageRanker(pair, self.scoring(pair))


@dataclass(frozen=True)
class _ImageRanker(Ranker):
    pair: Pair
    scoring: Scoring

    def shortlists(self, asked: Iterable[SourceWord], k: int) -> Iterator[Shortlist]:
        queries = (self.scoring(each.given) for each in asked)
        return self.pair.searcher.shortlists(queries, self.pair.search, k)


class Listed(Vocabulary):
    """A target's words that need no pictures. Each of `sets` is one word's images."""

    @abstractmethod
    def scores(self, sets: Iterable[Floats]) -> Iterator[Floats]:
        """A score for each slot, or NaN for a word that must not be offered."""

    @abstractmethod
    def translations(
        self, sets: Iterable[Floats], k: int, min_concreteness: float | None
    ) -> Iterator[tuple[Translation, ...]]: ...

    def ranker(self, target: Vocabulary, candidates: Ints) -> Ranker:
        """Ranks those of the candidates that this list has. `target` may be another vocabulary."""
        own = [next(iter(self.matching(target.words[slot])), -1) for slot in candidates.tolist()]
        slots = np.array(own, np.int64)
        return _ListRanker(self, target, candidates[slots >= 0], slots[slots >= 0])


class ListMethod(Method):
    """One that brings its own candidates, so that the target needs no pictures."""

    needs_packs = False

    @abstractmethod
    def listed(self, reader: Reader, target: str, progress: Progress) -> Listed: ...

    def is_at_hand(self, reader: Reader, target: str) -> bool:
        """Whether `listed` would answer at once."""
        return True

    def ranker(self, pair: Pair) -> Ranker:
        listed = self.listed(pair.reader, pair.target.code, pair.progress)
        return listed.ranker(pair.target, pair.searcher.candidates)


@dataclass(frozen=True)
class _ListRanker(Ranker):
    """`candidates` are slots of the target, and `own` those of the same words in the list."""

    listed: Listed
    target: Vocabulary
    candidates: Ints
    own: Ints

    def shortlists(self, asked: Iterable[SourceWord], k: int) -> Iterator[Shortlist]:
        for every in self.listed.scores(each.images for each in asked):
            offered = ~np.isnan(scores := every[self.own])
            rescorer = Rescorer.known(self.candidates[offered], scores[offered])
            yield Shortlist(self.target.words, rescorer, lambda: 1.0)
