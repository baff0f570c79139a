"""A word's pictures against the names of things, through the model's text tower.

`engine.glosses` has the score. The candidates are the package's English list, and the words that
were ingested into the target without pictures.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from engine.arrays import Floats
from engine.embed.english import is_english
from engine.glosses import Glosser, Names
from engine.methods.base import Listed, ListMethod
from engine.progress import Progress
from engine.reader import Reader
from engine.results.lookups import MOST_CONFIDENCE, Translation
from engine.write.word_lists import OwnWords
from index_config.documents import word_list_name
from index_config.errors import InputError, ModelError, UnknownLanguageError
from index_config.languages import named

# A name that must not be said of a picture scores below this.
WITHHELD_BELOW = -500


class Gloss(ListMethod):
    name, label = "gloss", "Names of things"

    def is_ready(self, reader: Reader, source: str, target: str) -> bool:
        return _has_list(reader, target) and reader.english.is_possible()

    def is_at_hand(self, reader: Reader, target: str) -> bool:
        return _has_list(reader, target) and reader.english.is_at_hand()

    def listed(self, reader: Reader, target: str, progress: Progress) -> Listed:
        own = reader.document(word_list_name(target), OwnWords.from_bytes)
        if not (own or is_english(target)) or not reader.english.is_possible():
            _refuse(reader, target)
        english = reader.english.names(progress)
        return reader.derived.get(
            (self.name, target), lambda: _Names(target, english, own), (english, own)
        )


class _Names(Listed):
    """A word with several glosses has a row of the glosser for each, and its best one counts."""

    def __init__(self, code: str, english: Names, own: OwnWords | None) -> None:
        listed = own.meanings.of(own.listings) if own else None
        self.code = code
        self._glosser = Glosser(english, listed.names if listed else None, is_english(code))
        self._concreteness = self._glosser.concreteness.copy()
        if listed:
            self._concreteness[np.isnan(self._concreteness)] = listed.concreteness
        self._repeats = len(own.listings) - len(own.words) if own else 0

    @property
    def words(self) -> Sequence[str]:
        return self._glosser.words

    @property
    def slots(self) -> Mapping[str, int]:
        return self._slots

    def scores(self, sets: Iterable[Floats]) -> Iterator[Floats]:
        slots = np.array([self.slots[word] for word in self.words]) if self._repeats else None
        for scores in self._glosser.scores_of_each(sets):
            if slots is not None:
                np.maximum.at(scores, slots, scores.copy())
            yield np.where(scores > WITHHELD_BELOW, scores, np.float32(np.nan))

    def translations(
        self, sets: Iterable[Floats], k: int, min_concreteness: float | None
    ) -> Iterator[tuple[Translation, ...]]:
        among = self._concreteness >= min_concreteness if min_concreteness else None
        for best in self._glosser.best_of_each(sets, k + self._repeats, among):
            found: dict[str, Translation] = {}
            for each in best:
                if len(found) < k and each.word not in found:
                    confidence = min(each.confidence, MOST_CONFIDENCE)
                    rating = float(self._concreteness[each.slot])
                    found[each.word] = Translation(
                        each.word, each.score, None, confidence, rating, gloss=True
                    )
            yield tuple(found.values())

    @cached_property
    def _slots(self) -> dict[str, int]:
        return {word: slot for slot, word in enumerate(self.words)}


def _has_list(reader: Reader, code: str) -> bool:
    return is_english(code) or bool(reader.backend.documents.version(word_list_name(code)))


def _refuse(reader: Reader, code: str) -> None:
    can_read = reader.english.is_possible()
    advice = f"`engine ingest words` adds {named(code)} words that need no pictures."
    try:
        reader.language(code)
    except UnknownLanguageError as error:
        if not (can_read or is_english(code)):
            raise
        raise UnknownLanguageError(
            f"{error} {advice if can_read else reader.english.lack()}"
        ) from None
    if not can_read:
        raise ModelError(reader.english.lack())
    raise InputError(f"The package has a list of glosses in English only. {advice}")
