"""A language's words in order."""

from collections.abc import Sequence
from functools import cached_property

from engine.lookup.headwords import Headwords
from engine.lookup.health import Health
from engine.memo import Memo
from engine.pack.language import Language
from engine.results.words import Order, WordHealth
from index_config.variants import unaccented
from index_config.words import unmarked


class WordList:
    def __init__(self, entries: Headwords) -> None:
        self._entries, self._health = entries, Memo()

    def ordered(self, order: Order, health: dict[str, WordHealth], typed: str) -> list[str]:
        """By concreteness, either way round, words without pictures come last."""
        words = self._alphabetical
        if order in (Order.CONCRETE, Order.ABSTRACT):
            words = self.by_concreteness
        if order == Order.ABSTRACT:
            rated = len(self._entries.slots)
            words = words[:rated][::-1] + words[rated:]
        if typed.strip():
            held = self._entries.spellings.holding(typed)
            words = [word for word in words if word in held]
        if order == Order.HEALTH:
            words = sorted(words, key=lambda word: _soundness(health[word]))
        return words

    def health(self, languages: Sequence[Language]) -> dict[str, WordHealth]:
        """It depends on the other languages too, which may share the images."""

        def measured() -> dict[str, WordHealth]:
            language = self._entries.language
            found = Health(languages).words(language.catalogue) if language else []
            found += [WordHealth(word, 0, 0, 0) for word in self._entries.unpictured]
            return {each.word: each for each in found}

        return self._health.get(WordHealth, measured, [each.catalogue.stamp for each in languages])

    @cached_property
    def by_concreteness(self) -> list[str]:
        language, slots = self._entries.language, self._entries.slots
        ratings = language.catalogue.concreteness.tolist() if language else []
        return sorted(self._alphabetical, key=lambda w: -ratings[slots[w]] if w in slots else 0)

    @cached_property
    def _alphabetical(self) -> list[str]:
        code = self._entries.code
        return sorted(self._entries.words, key=lambda word: (search_key(word, code), word))


def word_list(entries: Headwords) -> WordList:
    return entries.derived.get(WordList, lambda: WordList(entries))


def search_key(text: str, language: str) -> str:
    """What words are sorted by: no case, accents or difference between wide and narrow letters."""
    plain = unmarked(text, language)
    return plain if plain.isascii() else unaccented(plain)


def _soundness(health: WordHealth) -> tuple[int, int]:
    flaws = health.near_duplicates + health.shared_images
    return health.images - flaws, health.images
