"""Finding a language's indexed words from what a person types."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats
from engine.memo import Memo
from engine.pack.catalogue import Catalogue
from index_config.errors import UnknownWordError
from index_config.matching import Spellings
from index_config.words import folded, spelling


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
            raise UnknownWordError(word, self.code, self.spellings.suggestions(word))
        return found

    def matching(self, word: str, match_case: bool = False) -> list[int]:
        return [self.catalogue.slots[each] for each in self.spellings.matching(word, match_case)]

    def find_exactly(self, word: str) -> int:
        if (slot := self.catalogue.slots.get(spelling(word))) is None:
            raise UnknownWordError(word, self.code, self.spellings.suggestions(word))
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
    def spellings(self) -> Spellings:
        return Spellings(self.catalogue.slots, self.code)

    @cached_property
    def by_folded(self) -> dict[str, list[int]]:
        """For joining words to stored models and word vectors. People's words use `matching`."""
        groups = defaultdict(list)
        for word, slot in sorted(self.catalogue.slots.items()):
            groups[folded(word)].append(slot)
        return dict(groups)
