"""AvgMax on a torch device: by Triton where it runs, and by plain torch anywhere else."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.util import find_spec
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from engine.arrays import Ints, offsets_of, ranges
from engine.kernels.device import setting

WIDTH, TILE_WORDS, TILE_PROBES, GROUP_PROBES = 128, 64, 128, 16
RESCORED_PROBES, RESCORED_ROWS, AXES_PER_STEP = 64, 128, 64
SCAN_LAUNCH = {"num_warps": 4, "num_stages": 3}
RESCORE_LAUNCH = {"num_warps": 4, "num_stages": 3}


@dataclass(frozen=True, eq=False)
class Sets:
    """Consecutive sets of rows on a device. Their `sizes` stay on the host."""

    rows: Tensor
    sizes: Ints

    @cached_property
    def offsets(self) -> Ints:
        return offsets_of(self.sizes)

    @cached_property
    def starts(self) -> Tensor:
        return torch.from_numpy(self.offsets).to(self.rows.device)

    @cached_property
    def halves(self) -> list[Tensor]:
        """The rows in float16 and in whole steps, and then whatever that rounding lost."""
        rows = whole_steps(self.rows)
        return [rows] if rows.dtype == torch.half else [high := rows.half(), (rows - high).half()]

    def means(self, rows: Tensor) -> Tensor:
        """Each set's mean of these rows. Unlike atomic adds, a product always rounds alike."""
        places = torch.arange(len(rows), device=rows.device)
        owned = (places >= self.starts[:-1, None]) & (places < self.starts[1:, None])
        return owned.float() @ rows / self.starts.diff()[:, None]


@dataclass(frozen=True)
class Tiles:
    """Compressed words in blocks. Each tile of a block holds one image of each of its words."""

    cells: Tensor
    starts: Tensor


def whole_steps(rows: Tensor) -> Tensor:
    spare = -rows.shape[1] % AXES_PER_STEP
    return pad(rows, (0, spare)) if spare else rows.contiguous()


def scan(probes: Sets, tiles: Tiles, mean: bool) -> Tensor:
    """Each probe's greatest product in each word, or else its set's `mean` of those."""
    sizes = probes.sizes if mean else np.ones(len(probes.rows), np.int64)
    group, device = GROUP_PROBES if mean else 1, probes.rows.device
    # Each set is padded to whole groups, with probes that have no weight.
    groups = -(-sizes // group)
    firsts = offsets_of(groups)[:-1] * group
    places = torch.from_numpy(ranges(firsts, firsts + sizes)).to(device)
    count = -(-int(groups.sum()) * group // TILE_PROBES) * TILE_PROBES
    padded = torch.zeros((count, WIDTH), dtype=torch.half, device=device)
    weights = torch.zeros(count, device=device)
    padded[places] = probes.rows.half()
    weights[places] = torch.from_numpy(np.repeat(1 / sizes, sizes).astype(np.float32)).to(device)

    blocks = len(tiles.starts) - 1
    parts = torch.empty((count // group, blocks * TILE_WORDS), device=device)
    if loops := _loops(device):
        shape = count // TILE_PROBES, parts.shape[1], WIDTH, TILE_PROBES, TILE_WORDS, group
        with _launching(device):
            loops.scan[(blocks * shape[0],)](
                padded, weights, tiles.cells, tiles.starts, parts, *shape, **SCAN_LAUNCH
            )
    else:
        own = torch.split(tiles.cells, tiles.starts.diff().tolist())
        for columns, cells in zip(torch.split(parts, TILE_WORDS, 1), own, strict=True):
            best = (cells.float() @ padded.float().T).amax(0) * weights
            columns[:] = best.view(TILE_WORDS, -1, group).sum(2).T
    owners = torch.from_numpy(np.repeat(np.arange(len(sizes)), groups)).to(device)
    sums = parts.new_zeros((len(sizes), parts.shape[1]))
    return sums.index_add_(0, owners, parts[: len(owners)])


def rescore(probes: Sets, queries: Tensor, images: Sets, words: Tensor, greatest: bool) -> Tensor:
    """AvgMax, or the `greatest` product, of each of `queries` with its own row of `words`."""
    device, words = words.device, words.contiguous()
    scores = torch.empty(words.shape, device=device)
    if loops := _loops(device):
        parts, (rows,) = probes.halves, images.halves
        tensors = parts[0], parts[-1], probes.starts, rows, images.starts, queries, words, scores
        shape = words.shape[1], rows.shape[1], RESCORED_PROBES, RESCORED_ROWS, AXES_PER_STEP
        with _launching(device):
            loops.rescore[(words.numel(),)](
                *tensors, *shape, len(parts) > 1, greatest, **RESCORE_LAUNCH
            )
        return scores
    for row, query, own in zip(scores, queries.tolist(), words.cpu().numpy(), strict=True):
        asked = whole_steps(probes.rows[slice(*probes.offsets[query : query + 2])]).float()
        for column, word in enumerate(own):
            pictured = images.halves[0][slice(*images.offsets[word : word + 2])].float()
            best = (asked @ pictured.T).amax(1)
            row[column] = best.max() if greatest else best.mean()
    return scores


@cache
def _loops(device: torch.device) -> Any:
    """Triton's kernels, if they run here. Its interpreter runs them slowly on a CPU."""
    compiles = device.type == "cuda" and torch.cuda.get_device_capability(device) >= (8, 0)
    if not (compiles or setting("TRITON_INTERPRET") == "1") or not find_spec("triton"):
        return None
    from engine.kernels import gpu_loops

    return gpu_loops


def _launching(device: torch.device) -> AbstractContextManager[object]:
    """Triton launches on the current device, wherever the tensors are."""
    return torch.cuda.device(device) if device.type == "cuda" else nullcontext()
