"""A language's words in order, and those that hold what a person has typed so far."""

import heapq
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from weakref import WeakKeyDictionary, ref

from engine.health import Health
from engine.results import Order, WordHealth
from engine.vocabulary import Vocabulary
from index_config.words import unmarked


class Shelf:
    """It must not hold its vocabulary, whose end is the signal to drop it."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._language, self._pack = vocabulary.language, vocabulary.pack
        self._health: tuple[list[ref[Vocabulary]], dict[str, WordHealth]] = [], {}

    def complete(self, typed: str, k: int) -> list[str]:
        """Words that start so, then words with a part that does, then any that hold it."""
        if not (wanted := search_key(typed, self._language)):
            return []
        found = (
            (not key.startswith(wanted), f" {wanted}" not in f" {key}", len(key), word)
            for word, key in self._keys.items()
            if wanted in key
        )
        return [each[-1] for each in heapq.nsmallest(k, found)]

    def ordered(self, order: Order, health: dict[str, WordHealth], typed: str) -> list[str]:
        words = self.by_concreteness if order in (Order.CONCRETE, Order.ABSTRACT) else self._keys
        wanted = search_key(typed, self._language)
        found = [word for word in words if wanted in self._keys[word]] if wanted else list(words)
        if order == Order.HEALTH:
            found.sort(key=lambda word: _soundness(health[word]))
        return found[::-1] if order == Order.ABSTRACT else found

    def health(self, languages: Sequence[Vocabulary]) -> dict[str, WordHealth]:
        """It depends on the other languages too, which may share the images."""
        basis = list(map(ref, languages))
        if self._health[0] != basis:
            self._health = basis, {each.word: each for each in Health(languages).words(self._pack)}
        return self._health[1]

    @cached_property
    def by_concreteness(self) -> list[str]:
        slots, ratings = self._pack.slots, self._pack.concreteness.tolist()
        return sorted(self._keys, key=lambda word: -ratings[slots[word]])

    @cached_property
    def _keys(self) -> dict[str, str]:
        keyed = sorted((search_key(word, self._language), word) for word in self._pack.slots)
        return {word: key for key, word in keyed}


_shelves: WeakKeyDictionary[Vocabulary, Shelf] = WeakKeyDictionary()


def shelf(vocabulary: Vocabulary) -> Shelf:
    return _shelves.setdefault(vocabulary, Shelf(vocabulary))


def search_key(text: str, language: str) -> str:
    """Without case, accents or the difference between wide and narrow letters."""
    if (plain := unmarked(text, language)).isascii():
        return plain
    letters = unicodedata.normalize("NFKD", plain)
    return "".join(letter for letter in letters if not unicodedata.combining(letter)) or plain


def _soundness(health: WordHealth) -> tuple[int, int]:
    flaws = health.near_duplicates + health.shared_images
    return health.images - flaws, health.images
