"""The methods, each as a way to turn a word's images into a query on the one pack."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints, offsets_of
from engine.kernels.avgmax import Panel, float_panel
from engine.kernels.products import products
from engine.pack.pack import Pack

# A softmax over candidates uses this share of the spread of their scores as its temperature.
TEMPERATURE_SHARE = 0.6


class Query:
    """AvgMax: the mean, over the probes, of each one's greatest product with a word's images.

    The probes are the images themselves unless a method transforms them.
    """

    greatest = False
    hits_per_image = 88

    def __init__(self, pack: Pack, images: Floats, probes: Floats | None = None) -> None:
        self.pack, self.images = pack, images
        self.probes = images if probes is None else probes
        self.centre: Floats = self.probes.mean(axis=0)

    @property
    def bounds(self) -> Ints:
        """Which probes the kernel averages together."""
        return offsets_of([len(self.probes)])

    @cached_property
    def projected(self) -> Floats:
        return self.pack.basis.projection.queries(self.probes)

    @cached_property
    def panel(self) -> Panel:
        return float_panel(self.probes, self.bounds)

    @cached_property
    def rough_likeness(self) -> Floats:
        """As `likeness`, for every slot, from the compressed centroids and less a constant."""
        return products(self.pack.centroids, self.projected.mean(axis=0)[None])[:, 0]

    @property
    def temperature(self) -> float:
        return TEMPERATURE_SHARE * float(self.rough_likeness[self.pack.live].std())

    def likeness(self, slots: Ints) -> Floats:
        """The mean product over all pairs of a probe and one of the word's images."""
        return self.pack.mean_products(self.centre, slots)

    def exact(self, slots: Ints) -> Floats:
        scores: Floats = self.pack.exact(self.panel, slots).max(axis=1)
        return scores

    def estimates(self, rough: Floats, slots: Ints) -> Floats:
        """Scores up to a constant, given the kernel's output over the compressed rows."""
        return rough[:, 0]

    def guesses(self, filled: Floats) -> Floats:
        """As `estimates`, but quicker and looser: for every slot, given its hits and fill."""
        return filled


class MaxMaxQuery(Query):
    """The single greatest cosine between the two words' images."""

    greatest = True

    @property
    def bounds(self) -> Ints:
        return np.arange(len(self.probes) + 1)

    def estimates(self, rough: Floats, slots: Ints) -> Floats:
        estimates: Floats = (rough + self.pack.basis.projection.shared(self.probes)).max(axis=1)
        return estimates


Scoring = Callable[[Floats], Query]
