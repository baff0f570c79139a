"""Signs that a word's images will translate badly, or flatter an evaluation."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Ints, PointIds, offsets_of
from engine.pack.catalogue import Catalogue
from engine.pack.language import Language
from engine.results.index import LanguageInfo
from engine.results.words import WordHealth

FEW_IMAGES = 5


class Health:
    def __init__(self, languages: Sequence[Language]) -> None:
        own = [
            np.unique(_images(each.catalogue)[np.repeat(each.catalogue.live, each.catalogue.sizes)])
            for each in languages
        ]
        images = np.sort(np.concatenate([np.empty(0, np.uint64), *own]))
        self._shared = images[1:][images[1:] == images[:-1]]

    def language(self, pack: Catalogue) -> LanguageInfo:
        return LanguageInfo(
            words=int(pack.live.sum()),
            images=pack.images,
            words_with_few_images=int((pack.sizes[pack.live] < FEW_IMAGES).sum()),
            near_duplicates=int(pack.near_duplicates[pack.live].sum()),
            shared_images=int(self._shared_counts(pack)[pack.live].sum()),
        )

    def words(self, pack: Catalogue) -> list[WordHealth]:
        columns = [
            each.tolist() for each in (pack.sizes, pack.near_duplicates, self._shared_counts(pack))
        ]
        return [
            WordHealth(word, *(column[slot] for column in columns))
            for word, slot in sorted(pack.slots.items())
        ]

    def _shared_counts(self, pack: Catalogue) -> Ints:
        return np.diff(offsets_of(np.isin(_images(pack), self._shared))[offsets_of(pack.sizes)])


def _images(pack: Catalogue) -> PointIds:
    """Half of each row's content hash, which is plenty to count by."""
    return np.concatenate([segment.hashes.view(np.uint64)[:, 0] for segment in pack.segments])
