"""A language's words in order, and those that hold what a person has typed so far."""

import heapq
import unicodedata
from collections.abc import Sequence
from functools import cached_property

from engine.lookup.health import Health
from engine.memo import Memo
from engine.pack.language import Language
from engine.results.words import Order, WordHealth
from index_config.words import unmarked


class WordList:
    def __init__(self, language: Language) -> None:
        self._language, self._pack = language.code, language.catalogue
        self._health = Memo()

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

    def health(self, languages: Sequence[Language]) -> dict[str, WordHealth]:
        """It depends on the other languages too, which may share the images."""
        return self._health.get(
            WordHealth,
            lambda: {each.word: each for each in Health(languages).words(self._pack)},
            [each.catalogue.stamp for each in languages],
        )

    @cached_property
    def by_concreteness(self) -> list[str]:
        slots, ratings = self._pack.slots, self._pack.concreteness.tolist()
        return sorted(self._keys, key=lambda word: -ratings[slots[word]])

    @cached_property
    def _keys(self) -> dict[str, str]:
        keyed = sorted((search_key(word, self._language), word) for word in self._pack.slots)
        return {word: key for key, word in keyed}


def word_list(language: Language) -> WordList:
    return language.derived.get(WordList, lambda: WordList(language))


def search_key(text: str, language: str) -> str:
    """Without case, accents or the difference between wide and narrow letters."""
    if (plain := unmarked(text, language)).isascii():
        return plain
    letters = unicodedata.normalize("NFKD", plain)
    return "".join(letter for letter in letters if not unicodedata.combining(letter)) or plain


def _soundness(health: WordHealth) -> tuple[int, int]:
    flaws = health.near_duplicates + health.shared_images
    return health.images - flaws, health.images
