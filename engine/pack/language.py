"""A language's words, with pictures or without, and finding them from what a person types."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Bytes, Floats, Halves, Ints
from engine.memo import Memo
from engine.pack.catalogue import Catalogue
from engine.store.points import hash_list, hex_list
from index_config.matching import Spellings
from index_config.words import folded, spelling


@dataclass(frozen=True)
class SourceWord:
    """A word to translate. `images` has a unit row for each of its pictures, which may be none.

    They are `given` as stored, since a search on a GPU has no use for them in float32.
    """

    word: str
    slots: list[int]
    given: Floats | Halves
    concreteness: float | None
    stored_mean: Floats | None = None
    rows: Ints | None = None
    """Which of the word's pictures it has, if not all."""

    @cached_property
    def images(self) -> Floats:
        return np.asarray(self.given, np.float32)

    @property
    def mean(self) -> Floats:
        if self.stored_mean is not None:
            return self.stored_mean
        return np.asarray(self.images.mean(axis=0, dtype=np.float64), np.float32)


class Vocabulary(ABC):
    """Words that can be offered as translations, whether or not they have pictures.

    They are numbered by slot. Only those in `slots` count: `words` may hold others.
    """

    code: str

    @property
    @abstractmethod
    def words(self) -> Sequence[str]: ...

    @property
    @abstractmethod
    def slots(self) -> Mapping[str, int]: ...

    def pictures(self, slots: Iterable[int]) -> set[bytes]:
        """The content hashes of these words' pictures."""
        return set()

    def all_slots(self) -> Ints:
        return np.array(sorted(self.slots.values()), np.int64)

    def matching(self, word: str, match_case: bool = False) -> list[int]:
        return [self.slots[each] for each in self.spellings.matching(word, match_case)]

    def only(self, words: Collection[str]) -> "Vocabulary":
        """Those of its words, in the slots that they have here."""
        return self if len(words) == len(self.slots) else _Part(self, words)

    @cached_property
    def spellings(self) -> Spellings:
        return Spellings(self.slots, self.code)

    @cached_property
    def by_folded(self) -> dict[str, list[int]]:
        """For joining words to stored models and word vectors. People's words use `matching`."""
        groups = defaultdict(list)
        for word, slot in sorted(self.slots.items()):
            groups[folded(word)].append(slot)
        return dict(groups)


class _Part(Vocabulary):
    def __init__(self, whole: Vocabulary, words: Collection[str]) -> None:
        self.code, self._whole = whole.code, whole
        self._slots = {word: slot for word, slot in whole.slots.items() if word in words}

    @property
    def words(self) -> Sequence[str]:
        return self._whole.words

    @property
    def slots(self) -> Mapping[str, int]:
        return self._slots

    def pictures(self, slots: Iterable[int]) -> set[bytes]:
        return self._whole.pictures(slots)


class Language(Vocabulary):
    def __init__(self, code: str, catalogue: Catalogue) -> None:
        self.code, self.catalogue = code, catalogue
        # What higher layers derive from this state of the language lives as long as it does.
        self.derived = Memo()

    @property
    def words(self) -> Sequence[str]:
        return self.catalogue.words

    @property
    def slots(self) -> Mapping[str, int]:
        return self.catalogue.slots

    def pictures(self, slots: Iterable[int]) -> set[bytes]:
        return {image for slot in slots for image in hash_list(self.catalogue.hashes(slot))}

    def find(self, word: str) -> list[int]:
        if not (found := self.matching(word)):
            raise self.spellings.unknown(word)
        return found

    def find_exactly(self, word: str) -> int:
        if (slot := self.catalogue.slots.get(spelling(word))) is None:
            raise self.spellings.unknown(word)
        return slot

    def asked(self, slots: list[int]) -> SourceWord:
        catalogue, slot = self.catalogue, slots[0]
        word, rating = catalogue.words[slot], self.concreteness(slots)
        if len(slots) > 1:
            return SourceWord(word, slots, self.images(slots), rating)
        return SourceWord(word, slots, catalogue.vectors(slot), rating, catalogue.mean(slot))

    def images(self, slots: Sequence[int]) -> Floats:
        """The distinct images of one word, or of several spellings of it."""
        if not slots:
            return np.empty((0, self.catalogue.dimension), np.float32)
        vectors = np.concatenate([self.catalogue.vectors(slot) for slot in slots], dtype=np.float32)
        if len(slots) == 1:
            return vectors
        return vectors[self._distinct(slots)[1]]

    def hashes(self, word: SourceWord) -> list[str]:
        """The content hash of each of its images."""
        hashes = self._distinct(word.slots)[0]
        return hex_list(hashes if word.rows is None else hashes[word.rows])

    def concreteness(self, slots: Sequence[int]) -> float:
        if len(slots) == 1:
            return round(float(self.catalogue.concreteness[slots[0]]), 2)
        mean = np.average(
            self.catalogue.concreteness[list(slots)], weights=self.catalogue.sizes[list(slots)]
        )
        return round(float(mean), 2)

    def _distinct(self, slots: Sequence[int]) -> tuple[Bytes, Ints]:
        """The hashes of these words' images, each once, and where each first comes."""
        hashes = np.concatenate([self.catalogue.hashes(slot) for slot in slots])
        rows = np.sort(np.unique(hashes, axis=0, return_index=True)[1])
        return hashes[rows], rows
