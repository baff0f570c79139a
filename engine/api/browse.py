"""The verbs that show words, their pictures, and the evidence for a translation."""

from collections.abc import Collection, Iterable

from engine.api.translate import Translate
from engine.lookup import evidence
from engine.lookup.browse import word_list
from engine.lookup.credits import credited
from engine.lookup.health import Health
from engine.options import check_limits, choose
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
from index_config.errors import InputError


class Browse(Translate):
    def languages(self) -> list[LanguageSize]:
        return [
            LanguageSize(each.code, int(each.catalogue.live.sum()), each.catalogue.images)
            for each in self._reader.languages()
        ]

    def words(self, lang: str) -> list[str]:
        return sorted(self._reader.language(lang).catalogue.slots)

    def complete(self, typed: str, lang: str, *, k: int = 10) -> list[str]:
        """Words that hold what was typed, whatever its case and accents, the likeliest first."""
        check_limits(k, None)
        return self._reader.language(lang).spellings.completions(typed, k)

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
        language = self._reader.language(lang)
        own, pack, order = word_list(language), language.catalogue, choose(Order, order)
        health = own.health(self._reader.languages()) if order == Order.HEALTH else {}
        words = own.ordered(order, health, containing)
        shown = {word: pack.slots[word] for word in words[offset : offset + k]}
        listed = (
            ListedWord(
                word=word,
                concreteness=float(pack.concreteness[slot]),
                cover=pack.hashes(slot)[0].tobytes().hex(),
                images=int(pack.sizes[slot]),
                near_duplicates=int(pack.near_duplicates[slot]),
                shared_images=health[word].shared_images if health else None,
            )
            for word, slot in shown.items()
        )
        return WordPage(len(words), tuple(listed))

    def health(self, lang: str) -> list[WordHealth]:
        return Health(self._reader.languages()).words(self._reader.language(lang).catalogue)

    def entries(self, word: str, lang: str) -> tuple[Entry, ...]:
        """The concreteness and the images of each indexed spelling that `word` matches."""
        return evidence.entries(word, self._reader.language(lang), self._manifest().concreteness)

    def pictures(
        self, words: str | Iterable[str], lang: str, only: Collection[str] | None = None
    ) -> list[Picture]:
        """The words' images with their pages, licences and authors; or `only` these hashes."""
        language = self._reader.language(lang)
        spellings = [
            language.catalogue.words[slot]
            for word in ([words] if isinstance(words, str) else words)
            for slot in language.find(word)
        ]
        return [
            self._picture(language.code, points, row)
            for points in evidence.points_by_word(language, spellings).values()
            for row, image in enumerate(hex_list(points.hashes))
            if only is None or image in only
        ]

    def matches(
        self, word: str, translation: str, source: str, target: str = "en"
    ) -> tuple[Match, ...]:
        """Each image of `word` with its nearest image of `translation`. Their mean is AvgMax."""
        foreign, native = map(self._reader.language, (source, target))
        return evidence.matches(foreign, word, native, translation)

    def explain(self, lookup: Lookup) -> Explanation:
        """The word's pictures by sense, and which picture of each translation they matched."""
        foreign, native = map(self._reader.language, (lookup.source, lookup.target))
        return evidence.explain(lookup, foreign, native)

    def thumbnail(self, image: StoredImage | Picture | str) -> bytes | None:
        """A small JPEG of an image or a content hash, or None for one that came as a vector."""
        try:
            key = bytes.fromhex(image if isinstance(image, str) else image.content_hash)
        except ValueError:
            raise InputError(f'"{image}" is not a content hash.') from None
        return self._pictures.thumbnail(key)

    def _picture(self, code: str, points: Points, row: int) -> Picture:
        word, origin = points.words[row], points.origins[row]
        item = self._items.find(code, word, origin)
        return credited(code, word, points.hashes[row].tobytes().hex(), origin, item)
