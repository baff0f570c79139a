"""The `gpu` search: a batch of words is estimated, rescored and put in order on the device."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from engine.arrays import Floats, Ints, runs
from engine.kernels.gpu import GROUP_PROBES, Sets
from engine.options import Search
from engine.search.query import Query
from engine.search.rescore import DEVIATIONS, TIE, Rescorer
from engine.search.resident import DeviceQueries, Resident, out_of_memory
from engine.search.shortlist import Shortlist

FEWEST_RESCORED, DEEPENING = 64, 4
# A batch's partial scores take at most this many floats, unless one word needs more.
SCORES_PER_BATCH = 1 << 27


def device_shortlists(
    language: Resident, queries: Sequence[Query], candidates: Ints, k: int
) -> Iterator[Shortlist]:
    rows = np.array([len(query.given) for query in queries])
    if not queries[0].greatest:
        rows = -(-rows // GROUP_PROBES)
    for run in runs(rows, SCORES_PER_BATCH // len(language.slots)):
        with out_of_memory():
            batch = _Batch(language, queries[run], candidates, k)
        yield from (_DeviceShortlist(batch, row) for row in range(len(batch.queries)))


class _Batch:
    """`slots`, `scores` and `avgmaxes` have a row for each query: its best `k`, in order."""

    def __init__(
        self, language: Resident, queries: Sequence[Query], candidates: Ints, k: int
    ) -> None:
        self.language, self.queries, self.candidates = language, queries, candidates
        self._allowed, self._greatest = language.columns_of(candidates), queries[0].greatest
        given = [query.given for query in queries]
        images = Sets(language.send(np.concatenate(given)), np.array(list(map(len, given))))
        asked = queries[0].on_device(images, language) or DeviceQueries(images)
        self._probes = probes = asked.probes
        self._likeness = probes.means(probes.rows.float()) @ language.means.T
        self._others = asked.other_terms(self._likeness)
        self.estimates = (self._estimates() + self._others)[:, self._allowed]

        everyone = torch.arange(len(queries), device=language.device)
        columns, scores = self._best(everyone, min(k, len(candidates)))
        self.avgmaxes = language.exact(images, everyone, columns, False).cpu().numpy()
        self.slots, self.scores = language.slots[columns.cpu().numpy()], scores.cpu().numpy()

    def exact(self, queries: Tensor, columns: Tensor) -> Tensor:
        scores = self.language.exact(self._probes, queries, columns, self._greatest)
        return scores + self._others[queries[:, None], columns]

    def _estimates(self) -> Tensor:
        probes, language = self._probes, self.language
        spreads = language.spread_estimates(probes, mean=not self._greatest)
        if not self._greatest:
            return self._likeness + spreads
        each = spreads.addmm(probes.rows.float(), language.means.T)
        return torch.stack(
            [own.amax(0) for own in each.tensor_split(probes.offsets[1:-1].tolist())]
        )

    def _best(self, pending: Tensor, k: int) -> tuple[Tensor, Tensor]:
        """As `Rescorer.best`: a query goes deeper until no estimate is within its error of them."""
        shape, depth = (len(pending), k), max(FEWEST_RESCORED, 2 * k)
        columns, scores = pending.new_empty(shape), self.estimates.new_empty(shape)
        while len(pending) and k:
            guesses, places = self.estimates[pending].topk(min(depth, len(self.candidates)))
            own = self._allowed[places]
            exact = self.exact(pending, own)
            order = self.language.alphabetical[own].argsort()
            for key in (self._likeness[pending[:, None], own], exact):
                order = order.gather(1, key.gather(1, order).argsort(descending=True, stable=True))
            columns[pending] = own.gather(1, order[:, :k])
            scores[pending] = exact.gather(1, order[:, :k])
            if depth >= len(self.candidates):
                break
            deviation, shift = torch.std_mean(exact - guesses, 1)
            hope = guesses[:, -1] + shift + DEVIATIONS * deviation + TIE
            pending, depth = pending[hope >= scores[pending, -1]], DEEPENING * depth
        return columns, scores


class _DeviceShortlist(Shortlist):
    """Its best words are at hand. Any other question, such as a gold word's rank, goes back."""

    search = Search.GPU

    def __init__(self, batch: _Batch, row: int) -> None:
        self._batch, self._row = batch, row
        query = batch.queries[row]
        self.words, self.likeness = query.catalogue.words, query.likeness
        self.temperature = lambda: query.temperature
        self.avgmaxes = dict(
            zip(batch.slots[row].tolist(), batch.avgmaxes[row].tolist(), strict=True)
        )

    def best(self, k: int) -> tuple[Ints, Floats]:
        batch, row = self._batch, self._row
        if batch.slots.shape[1] < min(k, len(batch.candidates)):
            return super().best(k)
        return batch.slots[row, :k], batch.scores[row, :k]

    @cached_property
    def rescorer(self) -> Rescorer:  # type: ignore[override]
        batch, row = self._batch, self._row
        query = batch.language.send(np.array([row]))

        def exact(slots: Ints) -> Floats:
            return batch.exact(query, batch.language.columns_of(slots)[None])[0].cpu().numpy()

        return Rescorer(
            batch.candidates, batch.estimates[row].cpu().numpy(), exact, FEWEST_RESCORED
        )
