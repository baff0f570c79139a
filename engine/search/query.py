"""A word's images as a query on a pack: the form in which every search takes an image method."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from engine.arrays import Floats, Halves, Ints, offsets_of
from engine.kernels.avgmax import Panel, byte_panel, float_panel
from engine.pack.catalogue import Catalogue
from engine.pack.pack import Pack
from engine.pack.projection import Tier

if TYPE_CHECKING:
    from engine.kernels.gpu import Sets
    from engine.search.resident import DeviceQueries, Resident

# A softmax over candidates uses this share of the spread of their scores as its temperature.
TEMPERATURE_SHARE, TEMPERATURE_WORDS = 0.6, 256
# AvgMax is about this much of the mean product, and this much of the word's reach.
LIKENESS_WEIGHT, REACH_WEIGHT = np.float32(1.25), np.float32(0.07)


class Query:
    """AvgMax: the mean, over the probes, of each one's greatest product with a word's images.

    The probes are the images themselves unless a method transforms them.
    """

    greatest = False
    hits_per_image = 88
    follows_means = False
    """Whether `from_means` finds its best words, which it does not for raw AvgMax."""

    def __init__(self, catalogue: Catalogue, images: Floats | Halves) -> None:
        # Nothing is computed yet, since a GPU would do it all again.
        self.catalogue, self.given = catalogue, images
        self._projections: dict[Tier, Floats] = {}

    @cached_property
    def probes(self) -> Floats:
        return np.asarray(self.given, np.float32)

    @cached_property
    def centre(self) -> Floats:
        centre: Floats = self.probes.mean(axis=0)
        return centre

    @property
    def compressed(self) -> Pack:
        """Estimates need a pack, where exact scores do not."""
        assert isinstance(self.catalogue, Pack)
        return self.catalogue

    @property
    def bounds(self) -> Ints:
        """Which probes the kernel averages together."""
        return offsets_of([len(self.probes)])

    def projected(self, tier: Tier) -> Floats:
        if tier not in self._projections:
            self._projections[tier] = self.compressed.basis.projection.queries(self.probes, tier)
        return self._projections[tier]

    @cached_property
    def panel(self) -> Panel:
        return float_panel(self.probes, self.bounds)

    @cached_property
    def rough_likeness(self) -> Floats:
        """As `likeness`, for every slot, from the compressed centroids and less a constant."""
        return self.catalogue.rough_products(self.centre)

    @property
    def temperature(self) -> float:
        # A fixed sample gives the same answer under every search, and on a server.
        sample = self.catalogue.shuffled[:TEMPERATURE_WORDS]
        return TEMPERATURE_SHARE * float(self.likeness(sample).std())

    def likeness(self, slots: Ints) -> Floats:
        """The mean product over all pairs of a probe and one of the word's images."""
        return self.catalogue.mean_products(self.centre[None], slots)[:, 0]

    def other_terms(self, likeness: Floats, slots: Ints) -> Floats:
        """What a method adds to the probes' AvgMax."""
        return np.zeros(len(slots), np.float32)

    def exact(self, slots: Ints) -> Floats:
        scores: Floats = self.catalogue.exact(self.panel, slots).max(axis=1)
        return scores

    @classmethod
    def estimates(cls, queries: Sequence[Self], slots: Ints, tier: Tier) -> list[Floats]:
        """Each query's scores up to a constant, from one pass over the compressed rows."""
        projected = np.concatenate([query.projected(tier) for query in queries])
        bounds = offsets_of([len(query.probes) for query in queries])
        return list(
            queries[0].compressed.estimate(byte_panel(projected, bounds), slots, tier).T.copy()
        )

    @classmethod
    def from_means(cls, queries: Sequence[Self], slots: Ints) -> list[Floats]:
        """As `estimates`, from no more than each word's mean image and its reach."""
        catalogue = queries[0].catalogue
        found = catalogue.mean_products(np.array([query.centre for query in queries]), slots)
        reach = REACH_WEIGHT * catalogue.reach[slots]
        return [
            LIKENESS_WEIGHT * likeness
            + np.linalg.norm(query.probes, axis=1).mean() * reach
            + query.other_terms(likeness, slots)
            for query, likeness in zip(queries, found.T.copy(), strict=True)
        ]

    def fine_estimates(self, slots: Ints) -> Floats:
        return self.estimates([self], slots, Tier.FINE)[0]

    def guesses(self, filled: Floats) -> Floats:
        """As `estimates`, but quicker and looser: for every slot, given its hits and fill."""
        return filled

    def on_device(self, images: Sets, language: Resident) -> DeviceQueries | None:
        """How a batch of queries like this one differs from plain AvgMax, if it does."""
        return None


Scoring = Callable[[Floats | Halves], Query]
