"""The `gpu` search: torch multiplies every pair of images, and the rescorer decides as usual."""

import threading
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from engine.arrays import Floats, Ints, offsets_of
from engine.kernels.device import choose_device
from engine.pack.catalogue import Catalogue
from engine.search.query import Query

BLOCK_ROWS = 1 << 15
# A block's words are padded to one size, so theirs differ by at most this factor.
SIZE_STEP = 1.15
RESIDENT_SHARE = 0.6


class DeviceScan:
    """Blocks stay on a CUDA device while it has room. The others are sent again for each batch."""

    def __init__(self, pack: Catalogue, slots: Ints) -> None:
        self._pack, self._slots, self._device = pack, slots, torch.device(choose_device())
        self._type = torch.float32 if self._device.type == "cpu" else torch.float16
        self._blocks = list(_blocks(pack.sizes[slots]))
        self._resident: dict[int, torch.Tensor] = {}
        self._sending = threading.Lock()
        on_cuda = self._device.type == "cuda"
        self._room = RESIDENT_SHARE * torch.cuda.mem_get_info(self._device)[0] if on_cuda else 0

    @torch.inference_mode()
    def estimates(self, queries: Sequence[Query]) -> list[Floats]:
        """Each query's scores for the slots, to the device's precision."""
        sizes = [len(query.probes) for query in queries]
        probes = torch.from_numpy(np.concatenate([query.probes for query in queries]))
        probes = probes.to(self._device, self._type)
        # Row `q` lists query `q`'s probes. Its last is repeated, with no weight, to fill the row.
        places = np.arange(max(sizes))
        columns = np.minimum(offsets_of(sizes)[:-1, None] + places, np.cumsum(sizes)[:, None] - 1)
        shares = ((places < np.c_[sizes]) / np.c_[sizes]).astype(np.float32)
        owned, weights = (torch.from_numpy(each).to(self._device) for each in (columns, shares))

        scores = np.empty((len(queries), len(self._slots)), np.float32)
        for number, positions in enumerate(self._blocks):
            with self._sending:
                rows = self._rows(number)
            best = (rows @ probes.T).amax(dim=1).float()[:, owned]
            reduced = best.amax(dim=2) if queries[0].greatest else (best * weights).sum(dim=2)
            scores[:, positions] = reduced.T.cpu().numpy()
        centres = np.array([query.centre for query in queries])
        likeness = self._pack.mean_products(centres, self._slots).T
        return [
            own + query.other_terms(alike, self._slots)
            for query, own, alike in zip(queries, scores, likeness, strict=True)
        ]

    def _rows(self, number: int) -> torch.Tensor:
        """(words, images, dimension). Images repeat to fill a word, which changes no maximum."""
        if number in self._resident:
            return self._resident[number]
        slots = self._slots[self._blocks[number]]
        shape = int(self._pack.sizes[slots].max()), self._pack.dimension
        padded = np.stack([np.resize(self._pack.vectors(slot), shape) for slot in slots.tolist()])
        rows = torch.from_numpy(padded).to(self._device, self._type)
        if rows.nbytes <= self._room:
            self._resident[number], self._room = rows, self._room - rows.nbytes
        return rows


def _blocks(sizes: Ints) -> Iterator[Ints]:
    classes = np.ceil(np.log(sizes) / np.log(SIZE_STEP))
    for each in np.unique(classes):
        positions = np.flatnonzero(classes == each)
        step = max(1, BLOCK_ROWS // int(sizes[positions].max()))
        yield from np.split(positions, range(step, len(positions), step))
