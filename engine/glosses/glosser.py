"""Scores every name for a word's pictures.

    fit(name)   = the name's cosine to the pictures, as a standard score among the English names
    score(name) = 4 fit + 0.94 log(1 + its narrower names' likelihood / its own) + prior

The middle term is why "lamp" beats "table lamp": it gathers what "desk lamp" and others earn too.
Standard scores let one set of constants serve every model. Names then lose points for repeating a
better one, and for being unfit to say of a person.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from engine.arrays import Doubles, Floats, Ints, Mask
from engine.glosses.confidence import Evidence, Judge
from engine.glosses.consensus import consensus
from engine.glosses.fits import standard_fits, support
from engine.glosses.names import Kind, Names
from engine.glosses.own import beside_english
from engine.glosses.people import PeopleGuard
from index_config.errors import InputError, ModelError
from index_config.words import folded

# benchmarks/glosses/build.py fits these with the priors.
_FIT, _SUPPORT = 3.99, 0.94
# Among the best few, a name loses this for a better synonym, and for each better name that ends in
# the same word.
_CROWD, _SYNONYM, _SAME_HEAD = 32, 7.0, 0.7
# Puts a name after all the others, where `best` does not offer it.
_WITHHELD = 1000.0
_BLOCK = 64
_CONCRETENESS = {
    Kind.THING: 4.5,
    Kind.PERSON: 4.5,
    Kind.PERSONAL: 5.0,
    Kind.ACTION: 4.0,
    Kind.FEELING: 2.5,
    Kind.QUALITY: 3.5,
    Kind.COLOUR: 4.0,
    Kind.DELICATE: 4.5,
    Kind.OWN: np.nan,
    Kind.MEDIUM: 3.5,
}


@dataclass(frozen=True)
class Gloss:
    slot: int
    """Its place in `Glosser.words`."""
    word: str
    score: float
    confidence: float


class Glosser:
    """Offers the English names, a user's own, or both. It does not change, so threads can share it.

    The English names are always scored, since they show whether something else fits better.
    """

    def __init__(self, english: Names, own: Names | None = None, offer_english: bool = True):
        if own is not None and own.vectors.shape[1] != english.vectors.shape[1]:
            raise ModelError("The list of words was embedded by another model: ingest it again.")
        self._english = len(english)
        self._names = names = english if own is None else beside_english(own, english)
        self._is_own: Mask = names.kinds == Kind.OWN
        replaced = set(map(folded, own.words)) if own else set()
        offered = self._is_own | offer_english
        if replaced:
            offered[: len(english)] &= [folded(word) not in replaced for word in english.words]
        self._offered = np.flatnonzero(offered)
        self.words: list[str] = [names.words[row] for row in self._offered.tolist()]
        self.concreteness: Doubles = np.array([_CONCRETENESS[kind] for kind in Kind])[
            names.kinds[self._offered]
        ]
        """A rough rating from 1 to 5, by the kind of name. NaN for a user's words."""

        self._guard, self._judge = PeopleGuard(names), Judge(names)

    def scores(self, images: Floats) -> Floats:
        """A score for each of `words`, given one word's pictures as unit rows."""
        return next(self.scores_of_each([images]))

    def best(self, images: Floats, k: int, among: Mask | None = None) -> list[Gloss]:
        """The `k` with the highest scores, of all `words` or of those that `among` marks."""
        return next(self.best_of_each([images], k, among))

    def scores_of_each(self, sets: Iterable[Floats]) -> Iterator[Floats]:
        for _, _, fits in self._fits(sets):
            yield self._scores(fits)[self._offered]

    def best_of_each(
        self, sets: Iterable[Floats], k: int, among: Mask | None = None
    ) -> Iterator[list[Gloss]]:
        for slots, rows, scores, evidence in self.evidence_of_each(sets, k, among):
            sure = self._judge.confidences(evidence, rows)
            words = [self.words[slot] for slot in slots]
            yield list(map(Gloss, slots.tolist(), words, scores.tolist(), sure.tolist()))

    def evidence_of_each(
        self, sets: Iterable[Floats], k: int, among: Mask | None = None
    ) -> Iterator[tuple[Ints, Ints, Floats, Evidence]]:
        """The best names' slots, rows and scores, and what their confidences rest on."""
        slots = np.arange(len(self.words)) if among is None else np.flatnonzero(among)
        rows = self._offered[slots]
        for images, query, fits in self._fits(sets):
            scores = self._scores(fits)
            best = _in_order(scores[rows], k)
            best = best[scores[rows[best]] > -_WITHHELD / 2]
            first = int(self._offered[scores[self._offered].argmax()])
            evidence = self._judge.evidence(first, images, query, fits, scores)
            yield slots[best], rows[best], scores[rows[best]], evidence

    def _fits(self, sets: Iterable[Floats]) -> Iterator[tuple[Floats, Floats, Floats]]:
        """Each word's pictures, their consensus, and every name's fit to that."""
        remaining, names = iter(sets), self._names
        while block := [self._checked(images) for images in islice(remaining, _BLOCK)]:
            queries = np.stack([consensus(images, names.usual_picture) for images in block])
            yield from zip(
                block, queries, standard_fits(queries, names, self._english), strict=True
            )

    def _checked(self, images: Floats) -> Floats:
        if not len(images):
            raise InputError("A word needs a picture to be glossed.")
        if (given := images.shape[1]) != (needed := len(self._names.bias)):
            raise ModelError(f"The pictures have {given} dimensions, and the names {needed}.")
        return np.asarray(images, np.float32)

    def _scores(self, fits: Floats) -> Floats:
        names = self._names
        scores: Floats = _FIT * fits + _SUPPORT * support(fits, names) + names.priors
        if (withheld := self._guard.withheld(fits)) is not None:
            scores[withheld] -= _WITHHELD
        self._thin_out(scores)
        return scores

    def _thin_out(self, scores: Floats) -> None:
        """Keep names that say the same from filling the first places."""
        rows = self._offered[_in_order(scores[self._offered], _CROWD)]
        places = np.full(len(scores), _CROWD)
        places[rows] = np.arange(len(rows))
        ones, others = places[self._names.synonyms.T]
        scores[rows[np.unique(others[(ones < others) & (others < _CROWD)])]] -= _SYNONYM
        seen: Counter[str] = Counter()
        for row in rows[~self._is_own[rows]].tolist():
            head = self._names.words[row].rpartition(" ")[2]
            scores[row] -= _SAME_HEAD * seen[head]
            seen[head] += 1


def _in_order(scores: Floats, count: int) -> Ints:
    """The positions of the highest scores. Ties go to the earlier."""
    if not 0 < count < len(scores):
        return np.argsort(-scores, kind="stable")[: max(count, 0)]
    best = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return best[np.argsort(-scores[best], kind="stable")[:count]]
