"""One published generation of a language's pack, ready to score."""

import json
import zlib
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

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
from engine.pack.columns import StoredColumns
from engine.pack.projection import Tier
from engine.pack.segment import Segment
from engine.store.points import Hits, Points
from index_config.errors import DamageError
from index_config.words import spelling

# The spare says what is left of a pack that has lost the other.
CURRENT, SPARE = "current.json", "spare.json"
UNREADABLE = FileNotFoundError, NotADirectoryError, LookupError, TypeError, ValueError, DamageError


class Pack(Catalogue):
    segments: Sequence[Segment]
    is_packed = True

    def __init__(self, folder: Path, listing: bytes) -> None:
        self._folder = folder
        contents = decoded_listing(listing)
        self.generation: int = contents["generation"]
        shared = StoredColumns(folder / contents["basis"])
        self.basis = Basis.read(contents["basis"], shared)
        segments = [Segment(folder / name) for name in contents["segments"]]
        self._stored = [shared, *(segment.columns for segment in segments)]
        if not all(each.is_complete() for each in self._stored):
            raise self._damaged()
        super().__init__(segments, contents["masked"], contents["stamp"], listing)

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
        return all(each.is_intact() for each in self._stored)

    def verify(self) -> None:
        if not self.is_intact():
            raise self._damaged()

    def add_block_checksums(self) -> None:
        for each in self._stored:
            each.add_block_checksums()

    def vectors(self, slot: int) -> Halves:
        return self._rows("vectors", slot)

    def slots_of(self, hits: Hits) -> Ints:
        # Searching in order keeps the path through the table in cache.
        order = np.argsort(hits.ids)
        wanted, slots = hits.ids[order], np.full(len(order), -1)
        for segment, first in zip(self.segments, self.first_slots, strict=False):
            ids = segment.columns["sorted_ids"]
            at = np.searchsorted(ids, wanted).clip(max=len(ids) - 1)
            found = ids[at] == wanted
            slots[order[found]] = first + segment.columns["sorted_words"][at[found]]
        return slots

    def may_hold(self, origins: Collection[str]) -> Ints:
        slots = []
        for segment, first in zip(self.segments, self.first_slots, strict=False):
            data, ends = segment.columns["origins"].tobytes(), segment.columns["origins_ends"]
            own = (data[start:end].decode() for start, end in pairwise([0, *ends.tolist()]))
            rows = [row for row, origin in enumerate(own) if spelling(origin) in origins]
            slots.append(first + np.searchsorted(segment.offsets, rows, "right") - 1)
        return np.intersect1d(np.concatenate(slots), self.candidates())

    def estimate(self, panel: Panel, slots: Ints, tier: Tier) -> Floats:
        """AvgMax from the compressed rows, less a constant for each query: (slots, queries)."""
        scores = np.empty((len(slots), len(panel.bounds) - 1), np.float32)
        for number, chosen, words in self._by_segment(slots):
            segment = self.segments[number]
            starts, stops = segment.offsets[words], segment.offsets[words + 1]
            codes, step = segment.holding(f"{tier}_codes", words), segment.columns[f"{tier}_step"]
            scores[chosen] = coded_avgmax(codes, starts, stops, panel) * np.float32(step[0])
        return scores

    def exact(self, panel: Panel, slots: Ints) -> Floats:
        scores = np.empty((len(slots), len(panel.bounds) - 1), np.float32)
        for number, chosen, words in self._by_segment(slots):
            segment = self.segments[number]
            starts, stops = segment.offsets[words], segment.offsets[words + 1]
            scores[chosen] = exact_avgmax(segment.holding("vectors", words), starts, stops, panel)
        return scores

    def rough_products(self, vector: Floats) -> Floats:
        projected = self.basis.projection.queries(vector[None], Tier.FINE)
        return products(self.centroids, projected)[:, 0]

    def _points(self, segment: int, words: Ints, most: int) -> Points:
        return self.segments[segment].points(words, most)

    def _damaged(self) -> DamageError:
        return DamageError(f"The pack at {self._folder} is damaged")


def encoded_listing(contents: dict[str, Any]) -> bytes:
    return json.dumps(contents | {"checksum": zlib.crc32(json.dumps(contents).encode())}).encode()


def decoded_listing(listing: bytes) -> dict[str, Any]:
    """Format 1 gave it no checksum."""
    contents: dict[str, Any] = json.loads(listing)
    if contents.pop("checksum", None) is not None and encoded_listing(contents) != listing:
        raise ValueError("wrong checksum")
    return contents


def current_listing(folder: Path) -> bytes | None:
    try:
        with open(f"{folder}/{CURRENT}", "rb", buffering=0) as file:  # noqa: PTH123
            return file.read()
    except FileNotFoundError:
        return None


def open_pack(folder: Path) -> Pack | None:
    """The published generation, or None if there is none that opens."""
    tried = None
    while True:
        listing = current_listing(folder)
        if listing is None or listing == tried:
            return None
        try:
            return Pack(folder, listing)
        except UNREADABLE:
            # Either a writer replaced this generation as we opened it, or it is damaged.
            tried = listing
