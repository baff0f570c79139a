"""What is known of translations without a dictionary: the pictures' guesses, and reviews."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import Floats, Ints, least
from engine.methods.base import Pair
from engine.methods.signals import Signal
from engine.results.reviews import Standing
from engine.training.examples import refined
from engine.training.vector_maps import Spaces
from index_config.words import folded

GUESSES, MOST_PICTURED_WORDS = 32, 3000


@dataclass(frozen=True)
class Reviewed:
    """Each folded word's accepted translations, and its rejected ones."""

    accepted: Mapping[str, Collection[str]]
    rejected: Mapping[str, Collection[str]]

    @classmethod
    def of(cls, standings: Iterable[Standing]) -> Self:
        accepted: dict[str, set[str]] = {}
        rejected: dict[str, set[str]] = {}
        for each in standings:
            accepted.setdefault(folded(each.word), set()).update(map(folded, each.accepted))
            rejected.setdefault(folded(each.word), set()).update(map(folded, each.rejected))
        return cls(accepted, rejected)

    @property
    def words(self) -> set[str]:
        return {word for word in self.accepted if self.accepted[word] or self.rejected[word]}


@dataclass(frozen=True)
class Seeds:
    """For each of `words`, its `guesses` and their `scores`, which are -inf where it has no more.

    Words are rows of the two spaces. The first `reviewed` have accepted translations as guesses.
    `rejected` holds pairs that must not be learnt from.
    """

    words: Ints
    guesses: Ints
    scores: Floats
    reviewed: int
    rejected: frozenset[tuple[int, int]]


def gather_seeds(pair: Pair, images: Signal, spaces: Spaces, reviews: Reviewed) -> Seeds:
    def rows(pairs: Mapping[str, Collection[str]]) -> dict[int, list[int]]:
        return {
            spaces.sources[word]: known
            for word, others in sorted(pairs.items())
            if word in spaces.sources
            and (known := sorted(spaces.targets[each] for each in spaces.targets.keys() & others))
        }

    accepted, rejected = rows(reviews.accepted), rows(reviews.rejected)
    # Each word's guesses, with their scores.
    found = {word: dict.fromkeys(others[:GUESSES], 0.0) for word, others in accepted.items()}

    source, slots = pair.source, pair.target.catalogue.candidates()
    names = pair.target.catalogue.words
    targets = np.array([spaces.targets.get(folded(names[slot]), -1) for slot in slots], np.int64)
    slots, targets = slots[targets >= 0], targets[targets >= 0]
    # Where a person has given the answer, even one without a vector, the pictures do not guess.
    words = [w for w in source.by_folded if w in spaces.sources and not reviews.accepted.get(w)]
    words.sort(key=lambda word: -source.concreteness(source.by_folded[word]))
    words = words[:MOST_PICTURED_WORDS] if len(slots) else []
    asked = (source.asked(source.by_folded[word]) for word in words)
    for done, (word, scored) in enumerate(zip(words, images(asked, slots, False), strict=True), 1):
        row, scores = spaces.sources[word], refined(scored, len(slots))
        allowed = np.flatnonzero(~np.isin(targets, rejected.get(row, ())))
        # Best last, so that of two spellings of one word the better score stays.
        if best := sorted(allowed[least(-scores[allowed], GUESSES)], key=scores.__getitem__):
            found[row] = dict(zip(targets[best].tolist(), scores[best].tolist(), strict=True))
        pair.progress("Scoring", done, len(words))

    guesses = np.zeros((len(found), GUESSES), np.int64)
    table = np.full(guesses.shape, -np.inf, np.float32)
    for at, own in enumerate(found.values()):
        guesses[at, : len(own)], table[at, : len(own)] = list(own), list(own.values())
    barred = frozenset((word, other) for word, others in rejected.items() for other in others)
    return Seeds(np.array(list(found), np.int64), guesses, table, len(accepted), barred)
