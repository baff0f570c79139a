"""Lookups: the translations of a word, and the words for a picture."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, starmap, tee

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Doubles, Floats, unit_rows
from engine.methods.avgmax import AvgMax
from engine.methods.base import Method, Pair
from engine.methods.confidence import RIVALS, Best
from engine.options import Search
from engine.pack.language import SourceWord
from engine.results.lookups import Lookup, PictureWord, Translation
from engine.search.query import Query
from engine.search.searcher import Searcher
from engine.search.shortlist import Shortlist
from engine.store.points import hex_list
from index_config.errors import InputError, UnknownWordError

UNDETERMINED = "und"
Part = tuple[str, Collection[str]]
"""An indexed word as it is spelt, and the content hashes of some of its pictures."""


class Translator:
    """A method, made ready to give the best `k` translations between a pair of languages."""

    def __init__(self, method: Method, pair: Pair, k: int, concreteness_source: str) -> None:
        self._method, self._pair, self._k, self._rated_by = method, pair, k, concreteness_source
        self._ranker, self._confidence = method.ranker(pair), method.confidence(pair)
        # Words that the filter hides are rivals all the same.
        unfiltered = replace(pair, searcher=pair.reader.searcher(pair.target))
        self._unfiltered = method.ranker(unfiltered) if pair.searcher.min_concreteness else None

    @property
    def search(self) -> Search:
        return self._pair.search

    def words(self, words: Iterable[str], batch: int = 1) -> Iterator[Lookup | UnknownWordError]:
        """It reads `batch` words before it answers the first."""
        found, ahead = tee((word, self._find(word)) for word in words)
        lookups = self.lookups((each for _, each in ahead if isinstance(each, SourceWord)), batch)
        for word, each in found:
            if isinstance(each, UnknownWordError):
                yield each
            else:
                yield next(lookups) if each.word == word else replace(next(lookups), word=word)

    def parts(self, parts: Iterable[Part], batch: int = 1) -> Iterator[Lookup | None]:
        """As `words`, each from some of its pictures. None for one that has lost them all."""
        found, ahead = tee(starmap(self._part, parts))
        lookups = self.lookups(filter(None, ahead), batch)
        return (each and next(lookups) for each in found)

    def lookups(self, words: Iterable[SourceWord], batch: int = 1) -> Iterator[Lookup]:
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
                source, target = self._pair.source, self._pair.target
                yield Lookup(
                    word=word.word,
                    source=UNDETERMINED if self._pair.sourceless else source.code,
                    target=target.code,
                    matched=tuple(source.catalogue.words[slot] for slot in word.slots),
                    images=len(word.given),
                    concreteness=word.concreteness,
                    concreteness_source=self._rated_by,
                    method=self._method.name,
                    search=shortlist.search.value,
                    translations=self._translations(word, shortlist, best, confidences),
                )

    def _find(self, word: str) -> SourceWord | UnknownWordError:
        source = self._pair.source
        if self._ranker.knows(word) and not source.matching(word):
            return SourceWord(word, [], source.images([]), None)
        try:
            return source.asked(source.find(word))
        except UnknownWordError as error:
            return error

    def _part(self, word: str, images: Collection[str]) -> SourceWord | None:
        source = self._pair.source
        if (slot := source.catalogue.slots.get(word)) is None:
            return None
        whole = source.asked([slot])
        rows = [each in images for each in hex_list(source.catalogue.hashes(slot))]
        return (
            SourceWord(word, [slot], whole.images[rows], whole.concreteness) if any(rows) else None
        )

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
            own = isinstance(self._method, AvgMax)
            scores = best.scores if own else Query(pack, asked.given).exact(pictured)
            avgmaxes = dict(zip(pictured.tolist(), scores.tolist(), strict=False))
        ranked = zip(slots.tolist(), best.scores.tolist(), confidences.tolist(), strict=False)
        return tuple(
            Translation(
                word=shortlist.words[slot],
                score=_cosine(score) if self._method.gives_cosines else score,
                avgmax=_cosine(avgmaxes[slot]) if slot in avgmaxes else None,
                confidence=confidence,
                concreteness=concreteness.get(slot),
            )
            for slot, score, confidence in ranked
        )


def unit_images(vectors: ArrayLike, dimension: int) -> Floats:
    """A user's image vectors, or just one, as unit rows."""
    try:
        given = np.asarray(vectors)
    except (TypeError, ValueError, RuntimeError):
        given = np.asarray(None)
    if given.dtype.kind not in "fiu":
        raise InputError("`vectors` must be an array of numbers, with a row for each picture.")
    rows = np.atleast_2d(given).astype(np.float64)
    if rows.ndim != 2 or not len(rows) or rows.shape[1] != dimension:
        raise InputError(
            f"`vectors` has the shape {given.shape}. It needs a row of {dimension} values, the "
            "size of this index's vectors, for each of one word's pictures."
        )
    faults = {
        "has a NaN or an infinite value": ~np.isfinite(rows).all(axis=1),
        "is all zeros": ~rows.any(axis=1),
    }
    for fault, faulty in faults.items():
        if faulty.any():
            raise InputError(f"`vectors[{faulty.argmax()}]` {fault}.")
    return unit_rows(rows)


def _cosine(score: float) -> float:
    """Rounding to float16 can take a cosine just past one."""
    return min(1.0, max(-1.0, score))


def reverse(
    query: Floats, searchers: Sequence[Searcher], search: Search, k: int
) -> tuple[PictureWord, ...]:
    words = []
    for searcher in searchers:
        language, pack = searcher.target.code, searcher.target.catalogue
        (shortlist,) = searcher.shortlists([Query(pack, query)], search, k)
        words += [
            PictureWord(pack.words[slot], language, _cosine(score), float(pack.concreteness[slot]))
            for slot, score in zip(*(each.tolist() for each in shortlist.best(k)), strict=True)
        ]
    return tuple(sorted(words, key=lambda word: -word.score))
