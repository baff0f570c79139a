"""The verbs that show words, their pictures, and the evidence for a translation."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace

from engine.api.translate import Translate
from engine.entries.prints import PRINT_SIDE
from engine.lookup import evidence
from engine.lookup.browse import word_list
from engine.lookup.credits import credited
from engine.lookup.headwords import Headwords, all_headwords, headwords, one_word
from engine.lookup.health import Health
from engine.lookup.senses import likeness_in
from engine.options import check_limits, choose
from engine.pack.language import Language
from engine.results.entries import WordSense
from engine.results.lookups import Explanation, Lookup, Match, StoredImage
from engine.results.words import (
    Entry,
    LanguageSize,
    ListedWord,
    Order,
    Picture,
    WordHealth,
    WordPage,
)
from engine.store.points import Points, hex_list
from index_config.errors import InputError, UnknownLanguageError


class Browse(Translate):
    def languages(self) -> list[LanguageSize]:
        """One that has only entries without pictures has no `images`."""
        return [
            LanguageSize(
                each.code, len(each), each.language.catalogue.images if each.language else 0
            )
            for each in all_headwords(self._reader)
        ]

    def words(self, lang: str) -> list[str]:
        """Those that have pictures."""
        return sorted(headwords(self._reader, lang).slots)

    def complete(self, typed: str, lang: str, *, k: int = 10) -> list[str]:
        """Words that hold what was typed, whatever its case and accents, the likeliest first."""
        check_limits(k, None)
        return headwords(self._reader, lang).spellings.completions(typed, k)

    def browse(
        self,
        lang: str,
        *,
        order: str = Order.ALPHABETICAL,
        containing: str = "",
        offset: int = 0,
        k: int = 50,
    ) -> WordPage:
        """`k` of a language's words. By health, those with the fewest sound images come first."""
        check_limits(k, None)
        if offset < 0:
            raise InputError(f"The offset must be at least 0, not {offset}.")
        entries, order = headwords(self._reader, lang), choose(Order, order)
        own, language = word_list(entries), entries.language
        health = own.health(self._reader.languages()) if order == Order.HEALTH else {}
        words = own.ordered(order, health, containing)

        def listed(word: str) -> ListedWord:
            bare = ListedWord(
                word=word,
                concreteness=entries.concreteness(word),
                cover="",
                images=0,
                near_duplicates=0,
                shared_images=health[word].shared_images if health else None,
                senses=len(entries.stored(word).senses),
            )
            if not language or (slot := entries.slots.get(word)) is None:
                return bare
            pack = language.catalogue
            return replace(
                bare,
                cover=pack.hashes(slot)[0].tobytes().hex(),
                images=int(pack.sizes[slot]),
                near_duplicates=int(pack.near_duplicates[slot]),
            )

        return WordPage(len(words), tuple(map(listed, words[offset : offset + k])))

    def health(self, lang: str) -> list[WordHealth]:
        return Health(self._reader.languages()).words(self._reader.language(lang).catalogue)

    def entries(self, word: str, lang: str) -> tuple[Entry, ...]:
        """The senses, the concreteness and the images of each spelling that `word` matches."""
        entries = headwords(self._reader, lang)
        return tuple(self._entry(entries, each) for each in entries.find(word))

    def entry(self, word: str, lang: str) -> Entry:
        """As `entries`, for the one word that was meant."""
        return self._entry(*self._headword(word, lang))

    def senses(self, word: str, lang: str) -> tuple[WordSense, ...]:
        """Those of a word that is spelt exactly as it is held. It reads no images."""
        entries = headwords(self._reader, lang)
        return entries.senses(entries.find_exactly(word))

    def words_with_senses(self, lang: str) -> set[str]:
        """Those that have been given more than one."""
        entries = headwords(self._reader, lang)
        return {word for word in entries.words if len(entries.stored(word).senses) > 1}

    def pictures(
        self, words: str | Iterable[str], lang: str, only: Collection[str] | None = None
    ) -> list[Picture]:
        """The words' images with their pages, licences and authors; or `only` these hashes."""
        entries = headwords(self._reader, lang)
        typed = [words] if isinstance(words, str) else words
        spellings = [each for word in typed for each in entries.find(word)]
        found = evidence.points_by_word(entries.language, spellings)
        return [
            self._picture(entries.code, points, row)
            for points in found.values()
            for row, image in enumerate(hex_list(points.hashes))
            if only is None or image in only
        ]

    def matches(
        self, word: str, translation: str, source: str, target: str = "en"
    ) -> tuple[Match, ...]:
        """Each image of `word` with its nearest image of `translation`. Their mean is AvgMax."""
        foreign, native = map(self._reader.language, (source, target))
        return evidence.matches(foreign, word, native, translation)

    def explain(self, lookup: Lookup, *, sense: str | int | None = None) -> Explanation:
        """The word's pictures in groups, and which picture of each translation they matched.

        For a lookup of `translate_senses`, name its `sense`.
        """
        only = None
        if sense is not None:
            entries, word = self._headword(lookup.word, lookup.source)
            only = entries.sense(word, sense).pictures
        foreign = self._pictured(lookup.source) if lookup.matched else None
        native = self._pictured(lookup.target)
        return evidence.explain(lookup, foreign, native, only, likeness_in(self._reader, foreign))

    def thumbnail(self, image: StoredImage | Picture | str) -> bytes | None:
        """A small JPEG of an image or a content hash, or None for one that came as a vector."""
        return self._pictures.thumbnail(_key(image))

    def enlarged(self, image: StoredImage | Picture | str, side: int = PRINT_SIDE) -> bytes | None:
        """A JPEG of an image or a content hash, of at most `side` pixels each way, without EXIF.

        It is made from the original file if that is still the same picture, or else from an
        upload's copy, or else from the thumbnail. It is never scaled up, and nothing is fetched.
        """
        from engine.lookup.originals import enlarged

        if side < 1:
            raise InputError(f"`side` must be at least 1, not {side}.")
        known = [] if isinstance(image, str) else [image.origin]
        return enlarged(self._reader, _key(image), known, side)

    def _pictured(self, lang: str) -> Language | None:
        """None if the language has no pictures."""
        code = self.language_code(lang)
        with suppress(UnknownLanguageError):
            return self._reader.language(code)
        return None

    def _headword(self, word: str, lang: str) -> tuple[Headwords, str]:
        entries = headwords(self._reader, lang)
        return entries, one_word(self._reader, entries, word)

    def _entry(self, entries: Headwords, word: str) -> Entry:
        rated_by, senses = self._manifest().concreteness, entries.senses(word)
        if entries.language and word in entries.slots:
            return replace(evidence.entries(word, entries.language, rated_by)[0], senses=senses)
        return Entry(word, entries.code, None, rated_by, (), senses)

    def _picture(self, code: str, points: Points, row: int) -> Picture:
        word, origin = points.words[row], points.origins[row]
        item = self._items.find(code, word, origin)
        return credited(code, word, points.hashes[row].tobytes().hex(), origin, item)


def _key(image: StoredImage | Picture | str) -> bytes:
    try:
        return bytes.fromhex(image if isinstance(image, str) else image.content_hash)
    except ValueError:
        raise InputError(f'"{image}" is not a content hash.') from None
