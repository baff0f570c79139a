"""One published generation of a language's pack, ready to score."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from engine.arrays import (
    Floats,
    Halves,
    Ints,
)
from engine.kernels.avgmax import Panel, coded_avgmax, exact_avgmax
from engine.kernels.products import products
from engine.pack.basis import Basis
from engine.pack.catalogue import Catalogue
from engine.pack.columns import is_intact
from engine.pack.projection import Tier
from engine.pack.segment import Segment
from engine.store.points import Hits, Points

CURRENT = "current.json"


class Pack(Catalogue):
    segments: Sequence[Segment]
    is_packed = True

    def __init__(self, folder: Path, listing: bytes) -> None:
        self._folder, self.listing = folder, listing
        contents = json.loads(listing)
        self.generation: int = contents["generation"]
        self.basis = Basis.read(folder / contents["basis"])
        segments = [Segment(folder / name) for name in contents["segments"]]
        super().__init__(segments, contents["masked"], contents["stamp"])

    @property
    def parts(self) -> list[str]:
        return [self.basis.name, *(segment.name for segment in self.segments)]

    @cached_property
    def centroids(self) -> Floats:
        return self._joined("centroids")

    @cached_property
    def priors(self) -> Floats:
        return self._joined("priors")

    def is_intact(self) -> bool:
        return all(is_intact(self._folder / name) for name in self.parts)

    def vectors(self, slot: int) -> Halves:
        number, word = self._locate(slot)
        return self.segments[number].vectors[self.segments[number].rows(word)]

    def slots_of(self, hits: Hits) -> Ints:
        # Searching in order keeps the path through the table in cache.
        order = np.argsort(hits.ids)
        wanted, slots = hits.ids[order], np.full(len(order), -1)
        for segment, first in zip(self.segments, self.first_slots, strict=False):
            at = np.searchsorted(segment.sorted_ids, wanted).clip(max=len(segment.sorted_ids) - 1)
            found = segment.sorted_ids[at] == wanted
            slots[order[found]] = first + segment.sorted_words[at[found]]
        return slots

    def estimate(self, panel: Panel, slots: Ints, tier: Tier) -> Floats:
        """AvgMax from the compressed rows, less a constant for each query: (slots, queries)."""
        scores = np.empty((len(slots), len(panel.bounds) - 1), np.float32)
        for number, chosen, words in self._by_segment(slots):
            segment = self.segments[number]
            starts, stops = segment.offsets[words], segment.offsets[words + 1]
            scores[chosen] = (
                coded_avgmax(segment.codes[tier], starts, stops, panel) * segment.steps[tier]
            )
        return scores

    def exact(self, panel: Panel, slots: Ints) -> Floats:
        scores = np.empty((len(slots), len(panel.bounds) - 1), np.float32)
        for number, chosen, words in self._by_segment(slots):
            segment = self.segments[number]
            starts, stops = segment.offsets[words], segment.offsets[words + 1]
            scores[chosen] = exact_avgmax(segment.vectors, starts, stops, panel)
        return scores

    def rough_products(self, vector: Floats) -> Floats:
        projected = self.basis.projection.queries(vector[None], Tier.FINE)
        return products(self.centroids, projected)[:, 0]

    def _points(self, segment: int, words: Ints, most: int) -> Points:
        return self.segments[segment].points(words, most)


def open_pack(folder: Path, held: Pack | None = None) -> Pack | None:
    """The published generation, which is `held` if that is still current; None if there is none."""
    tried = None
    while True:
        try:
            with open(f"{folder}/{CURRENT}", "rb", buffering=0) as file:  # noqa: PTH123
                listing = file.read()
        except FileNotFoundError:
            return None
        if held and held.listing == listing:
            return held
        if listing == tried:
            return None
        try:
            return Pack(folder, listing)
        except (FileNotFoundError, LookupError, TypeError, ValueError):
            # Either a writer replaced this generation as we opened it, or it is damaged.
            tried = listing
