"""A language whose images stay on a server."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Protocol

import numpy as np

from engine.arrays import Floats, Halves, Ints, PointIds, ranges
from engine.kernels.avgmax import Panel
from engine.pack.catalogue import Catalogue
from engine.pack.listing import Listing
from engine.store.points import Hits, Points, hash_list
from index_config.errors import StoreError
from index_config.schema import content_hash, point_id

WORDS_REMEMBERED = 64


class Remote(Protocol):
    def fetch(self, ids: PointIds) -> Points: ...

    def best(self, vectors: Floats, words: list[str]) -> Floats: ...


class RemoteCatalogue(Catalogue):
    """`published` is the token of the write that it was read after."""

    is_packed = False

    def __init__(self, records: Mapping[str, bytes], remote: Remote, published: bytes) -> None:
        self._listing = listing = Listing.from_records(records)
        self._remote = remote
        self._remembered = lru_cache(WORDS_REMEMBERED)(self._vectors)
        parts = (word.encode() + listing.fingerprint(at) for at, word in enumerate(listing.words))
        super().__init__([listing], [], content_hash(b"".join(parts)).hex(), published)

    def vectors(self, slot: int) -> Halves:
        return self._remembered(slot)

    def exact(self, panel: Panel, slots: Ints) -> Floats:
        best = self._remote.best(panel.images, [self.words[slot] for slot in slots.tolist()])
        sums = np.add.reduceat(best, panel.bounds[:-1], axis=1, dtype=np.float64)
        return np.asarray(sums / np.diff(panel.bounds), np.float32)

    def verify(self) -> None:
        """Each image is proven as it arrives."""

    def slots_of(self, hits: Hits) -> Ints:
        return np.array([self.slots.get(word, -1) for word in hits.words], np.int64)

    def _points(self, segment: int, words: Ints, most: int = sys.maxsize) -> Points:
        """By id, which leaves out whatever a write that is still running has added."""
        starts, sizes = self._listing.offsets[words], self.sizes[words].clip(max=most)
        hashes = hash_list(self._listing.hashes[ranges(starts, starts + sizes)])
        names = (self.words[word] for word in np.repeat(words, sizes).tolist())
        ids = np.array(list(map(point_id, names, hashes)), np.uint64)
        points = self._remote.fetch(ids).by_word()[0]
        slots = np.array([self.slots[word] for word in points.words], np.int64)
        return replace(points, concreteness=self.concreteness[slots])

    def _vectors(self, slot: int) -> Halves:
        if not len(points := self._points(0, np.array([slot]))):
            raise StoreError(
                f'The server no longer has the images of "{self.words[slot]}". Unless they were '
                "removed just now, run `engine check`."
            )
        return points.vectors
