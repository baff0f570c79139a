"""Spelling alone (Bergsma and Van Durme 2011).

edit(f, e) = 1 - Levenshtein(f, e) / max(len(f), len(e))
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from engine.arrays import Floats, Ints, standardised
from engine.methods.base import Method, Pair, Ranker
from engine.methods.fusion import Blend, Mix
from engine.methods.signals import Scores
from engine.pack.language import Language, SourceWord
from index_config.errors import InputError
from index_config.words import folded

SPELLING_SAMPLE_WORDS = 2000


class Edit(Method):
    name, label = "edit", "Spelling alone"

    def ranker(self, pair: Pair) -> Ranker:
        signal = pair.kept(self.name, lambda: SpellingSignal(pair.target, raw=True))
        words = pair.target.catalogue.words
        return Blend(words, [signal], _spelling_alone).among(pair)


def _spelling_alone(asked: SourceWord, present: Sequence[bool]) -> Mix:
    if not asked.word.strip():
        raise InputError('The method "edit" compares spellings, so it needs the `word`.')
    return Mix(lambda rows: rows[:, 0], temperature=0.05)


class SpellingSignal:
    """One less the edit distance over the longer word's length. If `raw`, it is left as that."""

    def __init__(self, target: Language, raw: bool = False) -> None:
        self._words = np.array([folded(word) for word in target.catalogue.words], object)
        self._sample = (
            None if raw else self._words[target.catalogue.shuffled[:SPELLING_SAMPLE_WORDS]]
        )

    def __call__(
        self, asked: Iterable[SourceWord], candidates: Ints, exhaustive: bool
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
