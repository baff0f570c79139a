"""A language's words in order."""

from collections.abc import Sequence
from functools import cached_property

from engine.lookup.health import Health
from engine.memo import Memo
from engine.pack.language import Language
from engine.results.words import Order, WordHealth
from index_config.variants import unaccented
from index_config.words import unmarked


class WordList:
    def __init__(self, language: Language) -> None:
        self._language, self._pack = language.code, language.catalogue
        self._spellings = language.spellings
        self._health = Memo()

    def ordered(self, order: Order, health: dict[str, WordHealth], typed: str) -> list[str]:
        rated = order in (Order.CONCRETE, Order.ABSTRACT)
        words = self.by_concreteness if rated else self._alphabetical
        held = self._spellings.holding(typed) if typed.strip() else self._pack.slots
        found = [word for word in words if word in held]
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
        return sorted(self._alphabetical, key=lambda word: -ratings[slots[word]])

    @cached_property
    def _alphabetical(self) -> list[str]:
        return sorted(self._pack.slots, key=lambda word: (search_key(word, self._language), word))


def word_list(language: Language) -> WordList:
    return language.derived.get(WordList, lambda: WordList(language))


def search_key(text: str, language: str) -> str:
    """What words are sorted by: no case, accents or difference between wide and narrow letters."""
    plain = unmarked(text, language)
    return plain if plain.isascii() else unaccented(plain)


def _soundness(health: WordHealth) -> tuple[int, int]:
    flaws = health.near_duplicates + health.shared_images
    return health.images - flaws, health.images
