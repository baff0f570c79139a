"""An immutable run of whole words."""

from functools import cached_property
from pathlib import Path

import numpy as np

from engine.arrays import Bytes, Floats, Halves, Ints, PointIds, ranges
from engine.pack.columns import read_columns
from engine.pack.listing import Listing
from engine.pack.projection import Tier
from engine.store.points import Points, texts


class Segment(Listing):
    def __init__(self, folder: Path) -> None:
        self.name = folder.name
        self._columns = columns = read_columns(folder)
        super().__init__(columns)
        # One entry a word.
        self.centroids: Floats = columns["centroids"]
        self.priors: Floats = columns["priors"]
        # One entry an image, in word order.
        self.vectors: Halves = columns["vectors"]
        self.codes: dict[Tier, Bytes] = {tier: columns[f"{tier}_codes"] for tier in Tier}
        self.steps = {tier: np.float32(columns[f"{tier}_step"][0]) for tier in Tier}
        # One entry an image, in id order.
        self.sorted_ids: PointIds = columns["sorted_ids"]
        self.sorted_words: Ints = columns["sorted_words"]

    @cached_property
    def words(self) -> list[str]:
        return self._texts("words", np.arange(len(self.sizes)))

    def points(self, words: Ints, most: int) -> Points:
        starts, sizes = self.offsets[words], self.sizes[words].clip(max=most)
        rows = ranges(starts, starts + sizes)
        return Points(
            ids=self._columns["ids"][rows],
            words=np.repeat(texts(self._texts("words", words)), sizes),
            vectors=self.vectors[rows],
            hashes=self.hashes[rows],
            ranks=self._columns["ranks"][rows],
            origins=texts(self._texts("origins", rows)),
            concreteness=np.repeat(self.concreteness[words], sizes),
        )

    def _texts(self, name: str, positions: Ints) -> list[str]:
        data, ends = self._columns[name].data, self._columns[f"{name}_ends"]
        starts = np.where(positions > 0, ends[positions - 1], 0)
        spans = zip(starts.tolist(), ends[positions].tolist(), strict=True)
        return [str(data[start:end], "utf-8") for start, end in spans]
