"""One published state of a language: its words, and a little about each. A pack adds the images."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bytes, Doubles, Floats, Halves, Ints, Mask, offsets_of, runs
from engine.kernels.avgmax import Panel
from engine.kernels.products import products
from engine.pack.listing import Listing
from engine.progress import Progress
from engine.store.points import Hits, Points
from index_config.words import word_hash

CHUNK_VALUES = 1 << 22


class Catalogue(ABC):
    """Words are numbered by slot, across segments. A slot whose word changed is not `live`.

    `stamp` names this very numbering, and `content` the words and images however numbered.
    `published` is what its back end reads to tell whether it is still current.
    """

    is_packed: ClassVar[bool]
    """Whether the images are on this machine, ready to scan. If not, each read downloads them."""

    def __init__(
        self, segments: Sequence[Listing], masked: Sequence[int], stamp: str, published: bytes
    ) -> None:
        self.segments, self.stamp, self.content = segments, stamp, stamp
        self.published = published
        self.first_slots = offsets_of([len(segment.sizes) for segment in segments])
        self.live: Mask = np.ones(self.first_slots[-1], bool)
        self.live[list(masked)] = False
        self.sizes: Ints = self._joined("sizes")
        self.mean_size = float(self.sizes.mean())
        self.concreteness: Doubles = self._joined("concreteness")
        self.dimension: int = segments[0].means.shape[1]

    @abstractmethod
    def vectors(self, slot: int) -> Halves: ...

    @abstractmethod
    def exact(self, panel: Panel, slots: Ints) -> Floats:
        """AvgMax of each of the panel's queries: (slots, queries)."""

    @abstractmethod
    def slots_of(self, hits: Hits) -> Ints:
        """The slot of each hit's word, or -1 for one that this state lacks."""

    @abstractmethod
    def _points(self, segment: int, words: Ints, most: int) -> Points: ...

    @abstractmethod
    def verify(self) -> None:
        """Raise `DamageError` unless all that this machine holds of it is sound."""

    @cached_property
    def images(self) -> int:
        return int(self.sizes[self.live].sum())

    @cached_property
    def words(self) -> list[str]:
        return [word for segment in self.segments for word in segment.words]

    @cached_property
    def slots(self) -> dict[str, int]:
        return {self.words[slot]: slot for slot in np.flatnonzero(self.live).tolist()}

    @cached_property
    def shuffled(self) -> Ints:
        """Live slots, by a hash of the word: samples then owe nothing to an index's history."""
        return np.array([self.slots[word] for word in sorted(self.slots, key=word_hash)])

    @cached_property
    def means(self) -> Floats:
        return self._joined("means")

    @cached_property
    def reach(self) -> Floats:
        """The more images a word has, and the more they differ, the better its best one matches."""
        squares = [np.einsum("ij,ij->i", each.means, each.means) for each in self.segments]
        spreads = (1 - np.concatenate(squares)).clip(min=0)
        return np.asarray(np.sqrt(spreads * np.log(self.sizes)), np.float32)

    def mean(self, slot: int) -> Floats:
        number, word = self._locate(slot)
        mean: Floats = self.segments[number].holding("means", word)[word]
        return mean

    @cached_property
    def near_duplicates(self) -> Ints:
        return self._joined("near_duplicates")

    def candidates(self, min_concreteness: float | None = None) -> Ints:
        return np.flatnonzero(self.live & (self.concreteness >= (min_concreteness or 0)))

    def hashes(self, slot: int) -> Bytes:
        return self._rows("hashes", slot)

    def fingerprint(self, slot: int) -> bytes:
        number, word = self._locate(slot)
        return self.segments[number].fingerprint(word)

    def points(self, slots: Ints, most: int = sys.maxsize) -> Iterator[Points]:
        """Everything stored about each word's first `most` images, a few words at a time."""
        for number, _, words in self._by_segment(slots):
            sizes = self.segments[number].sizes[words].clip(max=most)
            for run in runs(sizes, CHUNK_VALUES // self.dimension):
                if len(points := self._points(number, words[run], most)):
                    yield points

    def counted_points(self, slots: Ints, stage: str, progress: Progress) -> Iterator[Points]:
        done, total = 0, int(self.sizes[slots].sum())
        for points in self.points(slots):
            progress(stage, done, total)
            yield points
            done += len(points)
        progress(stage, total, total)

    def may_hold(self, origins: Collection[str]) -> Ints:
        """The words that could have an image from one of these origins, which are in NFC."""
        return self.candidates()

    def holders(self, hashes: Sequence[bytes]) -> tuple[Ints, list[bytes]]:
        """The words that have any of these images, and which of the images they have."""
        wanted, slots, found = set(hashes), set(), set()
        prefixes = np.frombuffer(b"".join(hashes), np.uint64)[::2]
        for segment, first in zip(self.segments, self.first_slots, strict=False):
            rows = np.flatnonzero(np.isin(segment.hashes.view(np.uint64)[:, 0], prefixes))
            owners = first + np.searchsorted(segment.offsets, rows, "right") - 1
            for row, slot in zip(rows, owners, strict=True):
                if self.live[slot] and (image := segment.hashes[row].tobytes()) in wanted:
                    slots.add(slot)
                    found.add(image)
        return np.array(sorted(slots), np.int64), sorted(found)

    def mean_products(self, vectors: Floats, slots: Ints) -> Floats:
        """Each word's mean image times each of `vectors`."""
        found = np.empty((len(slots), len(vectors)), np.float32)
        for number, chosen, words in self._by_segment(slots):
            found[chosen] = products(self.segments[number].holding("means", words), vectors, words)
        return found

    def rough_products(self, vector: Floats) -> Floats:
        """As `mean_products`, for every slot, as quickly as may be and less any constant."""
        return self.mean_products(vector[None], np.arange(len(self.live)))[:, 0]

    def _by_segment(self, slots: Ints) -> Iterator[tuple[int, Ints | slice, Ints]]:
        """Each segment's number, which of `slots` lie in it, and their numbers there."""
        if len(self.segments) == 1:
            yield 0, slice(None), slots
            return
        for number, first in enumerate(self.first_slots[:-1]):
            chosen = np.flatnonzero((slots >= first) & (slots < self.first_slots[number + 1]))
            if len(chosen):
                yield number, chosen, slots[chosen] - first

    def _locate(self, slot: int) -> tuple[int, int]:
        number = int(self.first_slots.searchsorted(slot, "right")) - 1
        return number, int(slot - self.first_slots[number])

    def _rows(self, column: str, slot: int) -> NDArray[Any]:
        number, word = self._locate(slot)
        return self.segments[number].holding(column, word)[self.segments[number].rows(word)]

    def _joined(self, column: str) -> NDArray[Any]:
        return np.concatenate([segment.columns[column] for segment in self.segments])
