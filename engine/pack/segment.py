"""An immutable run of whole words."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ints, Mask, ranges
from engine.pack.columns import StoredColumns
from engine.pack.listing import Listing
from engine.store.points import Points, texts


class Segment(Listing):
    """Beside a listing's columns, it has `centroids` and `priors` for each word. For each image it
    has `ids`, `vectors`, `ranks`, `origins` and each tier's codes in word order, and `sorted_ids`
    and `sorted_words` in id order."""

    columns: StoredColumns

    def __init__(self, folder: Path) -> None:
        self.name = folder.name
        super().__init__(StoredColumns(folder))
        self._proven_words: dict[str, Mask] = {}

    @cached_property
    def words(self) -> list[str]:
        data, ends = self.columns["words"].tobytes(), self.columns["words_ends"].tolist()
        return [data[start:end].decode() for start, end in zip([0, *ends], ends, strict=False)]

    def holding(self, name: str, words: Ints | int) -> NDArray[Any]:
        if (proven := self._proven_words.get(name)) is None:
            proven = self._proven_words[name] = np.zeros(len(self.sizes), bool)
        if not proven[words].all():
            starts = np.atleast_1d(words)
            stops = starts + 1
            if name != "means":
                starts, stops = self.offsets[starts], self.offsets[stops]
            self.columns.holding(name, starts, stops)
            proven[words] = True
        return self.columns.unproven[name]

    def points(self, words: Ints, most: int) -> Points:
        """Proven afresh, since these are what is copied."""
        starts, sizes = self.offsets[words], self.sizes[words].clip(max=most)
        stops = starts + sizes
        rows = ranges(starts, stops)

        def column(name: str) -> NDArray[Any]:
            return self.columns.holding(name, starts, stops, afresh=True)[rows]

        return Points(
            ids=column("ids"),
            words=np.repeat(texts([self.words[word] for word in words.tolist()]), sizes),
            vectors=column("vectors"),
            hashes=column("hashes"),
            ranks=column("ranks"),
            origins=texts(self._origins(starts, stops, rows)),
            concreteness=np.repeat(self.columns["concreteness"][words], sizes),
        )

    def _origins(self, starts: Ints, stops: Ints, rows: Ints) -> list[str]:
        ends = self.columns.holding("origins_ends", (starts - 1).clip(min=0), stops, afresh=True)
        firsts = np.where(rows > 0, ends[rows - 1], 0)
        data = self.columns.holding("origins", firsts, ends[rows], afresh=True).data
        spans = zip(firsts.tolist(), ends[rows].tolist(), strict=True)
        return [str(data[start:end], "utf-8") for start, end in spans]
