"""Glosses for a word that none of the target's pictured words fits well.

A doubtful answer does not show that the right word is missing: synonyms with the same pictures
share their confidence too. So a logistic regression judges the best gloss again, by whether the
target has pictures of such things, how like the word's own the best pictures were, and how
concrete the word is. `python -m benchmarks.fallback` fits it.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import Doubles, unit_rows
from engine.methods.base import Listed
from engine.methods.confidence import RIVALS
from engine.pack.language import Language, SourceWord
from engine.results.lookups import Translation
from index_config.words import folded

FEATURES = ("bias", "odds", "pictured", "pictured_share", "agrees", "likeness", "concreteness")
WEIGHTS = np.array([1.21, 0.57, 0.64, -1.72, 2.07, -2.85, 0.55])
# A target that has pictures of all of a word's glosses seldom lacks the word. A gloss must then be
# this likely to be offered, and less so as fewer of them have pictures.
LEAST_IF_ALL_PICTURED = 0.75
CENTRE_SAMPLE_WORDS, USUAL_CONCRETENESS = 256, 4.0
Guesses = tuple[Translation, ...]


class Fallback:
    def __init__(
        self, listed: Listed, target: Language, k: int, min_concreteness: float | None
    ) -> None:
        self._listed, self._target = listed, target
        self._k, self._min_concreteness = k, min_concreteness
        pack = target.catalogue
        self._centre = target.derived.get(
            Fallback,
            lambda: np.mean([pack.mean(slot) for slot in pack.shuffled[:CENTRE_SAMPLE_WORDS]], 0),
        )

    def __call__(self, words: Sequence[SourceWord], guessed: Sequence[Guesses]) -> list[Guesses]:
        """Each word's glosses, given what its pictures found. None gains in confidence."""
        found = []
        for glosses, features in self.judged(words, guessed):
            chance = float(np.exp(-np.logaddexp(0, -features @ WEIGHTS)))
            if chance < LEAST_IF_ALL_PICTURED * features[FEATURES.index("pictured_share")]:
                glosses = ()
            share = min(1.0, chance / max(glosses[0].confidence, 1e-9)) if glosses else 0
            found.append(
                tuple(replace(one, confidence=share * one.confidence) for one in glosses[: self._k])
            )
        return found

    def judged(
        self, words: Sequence[SourceWord], guessed: Sequence[Guesses]
    ) -> list[tuple[Guesses, Doubles]]:
        """Each word's glosses as they come, and the `FEATURES` of the best."""
        sets, depth = [each.images for each in words], max(self._k, RIVALS)
        glossed = self._listed.translations(sets, depth, self._min_concreteness)
        return [
            (glosses, self._features(word, guesses, glosses))
            for word, guesses, glosses in zip(words, guessed, glossed, strict=True)
        ]

    def _features(self, word: SourceWord, guesses: Guesses, glosses: Guesses) -> Doubles:
        if not glosses:
            return np.zeros(len(FEATURES))
        pictured = [folded(each.word) in self._target.by_folded for each in glosses[:RIVALS]]
        sure = min(max(glosses[0].confidence, 1e-3), 1 - 1e-3)
        # A best word that has no pictures was found by text, which knows what pictures cannot.
        likeness = float(bool(guesses))
        if guesses and (slot := self._target.slots.get(guesses[0].word)) is not None:
            both = np.array([word.mean, self._target.catalogue.mean(slot)])
            ours, theirs = unit_rows(both - self._centre)
            likeness = float(ours @ theirs)
        agrees = bool(guesses) and folded(guesses[0].word) == folded(glosses[0].word)
        odds = np.log(sure / (1 - sure))
        rating = (word.concreteness or USUAL_CONCRETENESS) - USUAL_CONCRETENESS
        return np.array([1, odds, pictured[0], np.mean(pictured), agrees, likeness, rating])
