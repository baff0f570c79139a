"""Finding a language's indexed words from what a person types."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from engine.arrays import Floats
from engine.memo import Memo
from engine.pack.catalogue import Catalogue
from index_config.errors import UnknownWordError
from index_config.words import caseless, folded, spelling, unmarked

SUGGESTIONS = 5
LEAST_LIKENESS = 0.5


@dataclass(frozen=True)
class SourceWord:
    """A word to translate, with its slots and their images. It may have none."""

    word: str
    slots: list[int]
    images: Floats
    concreteness: float | None


class Language:
    def __init__(self, code: str, catalogue: Catalogue) -> None:
        self.code, self.catalogue = code, catalogue
        # What higher layers derive from this state of the language lives as long as it does.
        self.derived = Memo()

    def find(self, word: str) -> list[int]:
        if not (found := self.matching(word)):
            raise UnknownWordError(word, self.code, self._close_spellings(word))
        return found

    def matching(self, word: str) -> list[int]:
        """The slots of the closest tier that matches: exact, any case, then any optional marks."""
        if (slot := self.catalogue.slots.get(spelling(word))) is not None:
            return [slot]
        return (
            self._caseless.get(caseless(word, self.code))
            or self.by_folded.get(folded(word))
            or self._unmarked.get(unmarked(word, self.code), [])
        )

    def find_exactly(self, word: str) -> int:
        if (slot := self.catalogue.slots.get(spelling(word))) is None:
            raise UnknownWordError(word, self.code, self._close_spellings(word))
        return slot

    def asked(self, slots: list[int]) -> SourceWord:
        return SourceWord(
            self.catalogue.words[slots[0]], slots, self.images(slots), self.concreteness(slots)
        )

    def images(self, slots: Sequence[int]) -> Floats:
        """The distinct images of one word, or of several spellings of it."""
        if not slots:
            return np.empty((0, self.catalogue.dimension), np.float32)
        vectors = np.concatenate([self.catalogue.vectors(slot) for slot in slots], dtype=np.float32)
        if len(slots) == 1:
            return vectors
        hashes = np.concatenate([self.catalogue.hashes(slot) for slot in slots])
        return vectors[np.unique(hashes, axis=0, return_index=True)[1]]

    def concreteness(self, slots: Sequence[int]) -> float:
        mean = np.average(
            self.catalogue.concreteness[list(slots)], weights=self.catalogue.sizes[list(slots)]
        )
        return round(float(mean), 2)

    @cached_property
    def by_folded(self) -> dict[str, list[int]]:
        return self.grouped(folded)

    @cached_property
    def _caseless(self) -> dict[str, list[int]]:
        return self.grouped(partial(caseless, language=self.code))

    @cached_property
    def _unmarked(self) -> dict[str, list[int]]:
        return self.grouped(partial(unmarked, language=self.code))

    def grouped(self, key: Callable[[str], str]) -> dict[str, list[int]]:
        groups = defaultdict(list)
        for word, slot in sorted(self.catalogue.slots.items()):
            groups[key(word)].append(slot)
        return dict(groups)

    def _close_spellings(self, word: str) -> list[str]:
        from rapidfuzz import distance, process

        close = process.extract(
            unmarked(word, self.code),
            list(self._unmarked),
            scorer=distance.OSA.normalized_similarity,
            score_cutoff=LEAST_LIKENESS,
            limit=SUGGESTIONS,
        )
        return [self.catalogue.words[self._unmarked[key][0]] for key, _, _ in close]
