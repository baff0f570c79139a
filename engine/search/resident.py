"""A language on a torch device, where it stays for as long as it is current.

A product `q . r` is `q . mean + q . (r - mean)`, about the mean of the row's word. The first term
is exact and cheap, so only the second is compressed, to its main principal components.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import pad

from engine.arrays import Ints, offsets_of, runs
from engine.kernels.device import choose_device
from engine.kernels.gpu import TILE_WORDS, WIDTH, Sets, Tiles, rescore, scan, whole_steps
from engine.pack.catalogue import CHUNK_VALUES, Catalogue
from engine.pack.projection import principal_components, sample_size
from index_config.errors import StoreError

# The full vectors stay too if they fit in this share of the free memory. If not, they are sent as
# they are needed.
RESIDENT_SHARE = 0.5


@dataclass(frozen=True)
class DeviceQueries:
    """What `Query` is to one word. `other_terms` takes and gives a row for each, by column."""

    probes: Sets
    other_terms: Callable[[Tensor], Tensor] = torch.zeros_like


@contextmanager
def out_of_memory() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise StoreError("The GPU has too little free memory: set `search` to scan.") from None


class Resident:
    """Words are numbered by column, in order of size, so that a block's words pad little."""

    @out_of_memory()
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self.device = catalogue, torch.device(choose_device())
        live = catalogue.candidates()
        self.slots = live[np.argsort(catalogue.sizes[live], kind="stable")]
        self._columns = np.zeros(len(catalogue.live), np.int64)
        self._columns[self.slots] = np.arange(len(live))
        self.means = self.send(catalogue.means[self.slots])
        words = np.array(catalogue.words, object)[self.slots]
        self.alphabetical = self.send(words.argsort().argsort())
        self._sizes = catalogue.sizes[self.slots]
        self._axes = self._principal_axes()

        heights = np.maximum.reduceat(self._sizes, np.arange(0, len(live), TILE_WORDS))
        cells = self._halves(int(heights.sum()), TILE_WORDS, WIDTH)
        self._tiles = Tiles(cells, self.send(offsets_of(heights).astype(np.int32)))
        width = whole_steps(self.means[:1]).shape[1]
        fits = 2 * catalogue.images * width <= RESIDENT_SHARE * self._free_bytes()
        self._images = Sets(self._halves(catalogue.images, width), self._sizes) if fits else None
        self._fill(offsets_of(heights))

    def send(self, values: NDArray[Any]) -> Tensor:
        return torch.tensor(values, device=self.device)

    def columns_of(self, slots: Ints) -> Tensor:
        return self.send(self._columns[slots])

    def spread_estimates(self, probes: Sets, mean: bool) -> Tensor:
        """By column, how far a probe's best product exceeds that with the word's mean image."""
        projected = Sets(probes.rows.float() @ self._axes, probes.sizes)
        return scan(projected, self._tiles, mean)[:, : len(self.slots)]

    def exact(self, probes: Sets, queries: Tensor, columns: Tensor, greatest: bool) -> Tensor:
        """The score of each of `queries` with its own row of `columns`."""
        if not columns.numel():
            return columns.float()
        if self._images:
            return rescore(probes, queries, self._images, columns, greatest)
        scores = []
        for query, own in zip(queries[:, None], columns.cpu().numpy(), strict=True):
            for run in runs(self._sizes[own], CHUNK_VALUES // self._catalogue.dimension):
                words = self.send(np.arange(run.stop - run.start)[None])
                scores.append(rescore(probes, query, self._sent(own[run]), words, greatest)[0])
        return torch.cat(scores).view(columns.shape)

    def _principal_axes(self) -> Tensor:
        columns = self._columns[self._catalogue.shuffled]
        sample = columns[next(runs(self._sizes[columns], sample_size(self._catalogue.dimension)))]
        spreads = self._spreads(self._sent(sample), sample).cpu().numpy()
        axes = self.send(principal_components(spreads)[1][:, :WIDTH].astype(np.float32))
        return pad(axes, (0, WIDTH - axes.shape[1]))

    def _fill(self, tile_starts: Ints) -> None:
        for block, first in enumerate(range(0, len(self.slots), TILE_WORDS)):
            columns = np.arange(first, min(first + TILE_WORDS, len(self.slots)))
            images = self._sent(columns)
            if self._images:
                start = self._images.offsets[first]
                self._images.rows[start : start + len(images.rows)] = images.halves[0]
            # A word's last image repeats to fill the block, which changes no maximum.
            turns = np.minimum(np.arange(images.sizes.max())[:, None], images.sizes - 1)
            compressed = (self._spreads(images, columns) @ self._axes).half()
            tiles = self._tiles.cells[tile_starts[block] : tile_starts[block + 1]]
            tiles[:, : len(columns)] = compressed[self.send(images.offsets[:-1] + turns)]

    def _spreads(self, images: Sets, columns: Ints) -> Tensor:
        return images.rows - self.means[self.send(np.repeat(columns, images.sizes))]

    def _sent(self, columns: Ints) -> Sets:
        rows = np.concatenate([self._catalogue.vectors(slot) for slot in self.slots[columns]])
        return Sets(self.send(rows), self._sizes[columns])

    def _halves(self, *shape: int) -> Tensor:
        return torch.zeros(shape, dtype=torch.half, device=self.device)

    def _free_bytes(self) -> int:
        """Other devices share the host's memory, where the pack already is."""
        return torch.cuda.mem_get_info(self.device)[0] if self.device.type == "cuda" else 0
