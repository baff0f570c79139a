"""The verbs that show words, their pictures, and the evidence for a translation."""


from engine import evidence
from engine.facade.lookups import Lookups
from engine.health import Health
from engine.results import (
    Entry,
    Match,
    StoredImage,
    WordHealth,
)


class Browsing(Lookups):
    def words(self, lang: str) -> list[str]:
        return sorted(self._snapshots.language(lang).pack.slots)

    def health(self, lang: str) -> list[WordHealth]:
        return Health(self._snapshots.languages()).words(self._snapshots.language(lang).pack)

    def entries(self, word: str, lang: str) -> tuple[Entry, ...]:
        """The concreteness and the images of each indexed spelling that `word` matches."""
        return evidence.entries(word, self._snapshots.language(lang), self._manifest().concreteness)

    def matches(
        self, word: str, translation: str, source: str, target: str = "en"
    ) -> tuple[Match, ...]:
        """Each image of `word` with its nearest image of `translation`. Their mean is AvgMax."""
        foreign, native = map(self._snapshots.language, (source, target))
        return evidence.matches(foreign, word, native, translation)

    def thumbnail(self, image: StoredImage) -> bytes | None:
        """A small JPEG, or None for an image that came as a vector."""
        return self._pictures.thumbnail(bytes.fromhex(image.content_hash))
