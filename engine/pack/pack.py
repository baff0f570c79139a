"""One published generation of a language's pack, ready to score."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import (
    Bytes,
    Doubles,
    Floats,
    Halves,
    Ints,
    Mask,
    PointIds,
    offsets_of,
    runs,
)
from engine.kernels.avgmax import Panel, coded_avgmax, exact_avgmax
from engine.kernels.products import products
from engine.pack.basis import Basis
from engine.pack.projection import Tier
from engine.pack.segment import Segment
from engine.store.base import Points
from index_config.words import word_hash

CURRENT = "current.json"
CHUNK_VALUES = 1 << 22


class Pack:
    """Words are numbered by slot, across segments. A slot whose word changed is not `live`."""

    def __init__(self, folder: Path, listing: bytes) -> None:
        self.listing = listing
        contents = json.loads(listing)
        self.generation: int = contents["generation"]
        self.stamp: str = contents["stamp"]
        self.basis = Basis.read(folder / contents["basis"])
        self.segments = [Segment(folder / name) for name in contents["segments"]]
        self.first_slots = offsets_of([len(segment.sizes) for segment in self.segments])
        self.live: Mask = np.ones(self.first_slots[-1], bool)
        self.live[contents["masked"]] = False
        self.sizes: Ints = self._joined("sizes")
        self.mean_size = float(self.sizes.mean())
        self.concreteness: Doubles = self._joined("concreteness")

    @property
    def dimension(self) -> int:
        return len(self.basis.projection.mean)

    @property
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
    def centroids(self) -> Floats:
        return self._joined("centroids")

    @cached_property
    def near_duplicates(self) -> Ints:
        return self._joined("near_duplicates")

    @cached_property
    def priors(self) -> Floats:
        return self._joined("priors")

    def candidates(self, min_concreteness: float | None = None) -> Ints:
        return np.flatnonzero(self.live & (self.concreteness >= (min_concreteness or 0)))

    def vectors(self, slot: int) -> Halves:
        segment, rows = self._rows(slot)
        return segment.vectors[rows]

    def hashes(self, slot: int) -> Bytes:
        segment, rows = self._rows(slot)
        return segment.hashes[rows]

    def points(self, slots: Ints) -> Iterator[Points]:
        """Everything stored about these words, a few whole words at a time."""
        for segment, _, words in self._by_segment(slots):
            for run in runs(segment.sizes[words], CHUNK_VALUES // self.dimension):
                yield segment.points(words[run])

    def slots_of_points(self, ids: PointIds) -> Ints:
        """The slot of each point's word, or -1 for a point that this generation lacks."""
        # Searching in order keeps the path through the table in cache.
        order = np.argsort(ids)
        wanted, slots = ids[order], np.full(len(ids), -1)
        for segment, first in zip(self.segments, self.first_slots, strict=False):
            at = np.searchsorted(segment.sorted_ids, wanted).clip(max=len(segment.sorted_ids) - 1)
            found = segment.sorted_ids[at] == wanted
            slots[order[found]] = first + segment.sorted_words[at[found]]
        return slots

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

    def estimate(self, panel: Panel, slots: Ints, tier: Tier) -> Floats:
        """AvgMax from the compressed rows, less a constant for each query: (slots, queries)."""
        scores = np.empty((len(slots), len(panel.bounds) - 1), np.float32)
        for segment, chosen, words in self._by_segment(slots):
            starts, stops = segment.offsets[words], segment.offsets[words + 1]
            scores[chosen] = (
                coded_avgmax(segment.codes[tier], starts, stops, panel) * segment.steps[tier]
            )
        return scores

    def exact(self, panel: Panel, slots: Ints) -> Floats:
        scores = np.empty((len(slots), len(panel.bounds) - 1), np.float32)
        for segment, chosen, words in self._by_segment(slots):
            starts, stops = segment.offsets[words], segment.offsets[words + 1]
            scores[chosen] = exact_avgmax(segment.vectors, starts, stops, panel)
        return scores

    def mean_products(self, vectors: Floats, slots: Ints) -> Floats:
        """Each word's mean image times each of `vectors`."""
        found = np.empty((len(slots), len(vectors)), np.float32)
        for segment, chosen, words in self._by_segment(slots):
            found[chosen] = products(segment.means, vectors, words)
        return found

    def _by_segment(self, slots: Ints) -> Iterator[tuple[Segment, Ints, Ints]]:
        """Each segment, which of `slots` lie in it, and their numbers there."""
        for segment, first in zip(self.segments, self.first_slots, strict=False):
            chosen = np.flatnonzero((slots >= first) & (slots < first + len(segment.sizes)))
            if len(chosen):
                yield segment, chosen, slots[chosen] - first

    def _rows(self, slot: int) -> tuple[Segment, slice]:
        number = int(np.searchsorted(self.first_slots, slot, "right")) - 1
        segment, word = self.segments[number], slot - self.first_slots[number]
        return segment, slice(segment.offsets[word], segment.offsets[word + 1])

    def _joined(self, column: str) -> NDArray[Any]:
        return np.concatenate([getattr(segment, column) for segment in self.segments])


def open_pack(folder: Path, held: Pack | None = None) -> Pack | None:
    """The published generation, which is `held` if that is still current; None if there is none."""
    tried = None
    while True:
        try:
            listing = (folder / CURRENT).read_bytes()
        except FileNotFoundError:
            return None
        if held and held.listing == listing:
            return held
        if listing == tried:
            return None
        try:
            return Pack(folder, listing)
        except (FileNotFoundError, KeyError, ValueError):
            # Either a writer replaced this generation as we opened it, or it is damaged.
            tried = listing
