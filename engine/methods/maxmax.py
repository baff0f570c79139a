"""MaxMax (Bergsma and Van Durme 2011).

MaxMax(f, e) = max over f's images i and e's images j of cos(i, j)
"""

from collections.abc import Sequence
from functools import partial
from typing import Self

import numpy as np

from engine.arrays import Floats, Ints
from engine.kernels.avgmax import byte_panel
from engine.methods.base import ImageMethod, Pair
from engine.pack.projection import Tier
from engine.search.query import Query, Scoring


class MaxMax(ImageMethod):
    name, label, gives_cosines = "maxmax", "MaxMax", True

    def scoring(self, pair: Pair) -> Scoring:
        return partial(MaxMaxQuery, pair.target.catalogue)


class MaxMaxQuery(Query):
    greatest = True

    @property
    def bounds(self) -> Ints:
        return np.arange(len(self.probes) + 1)

    @classmethod
    def estimates(cls, queries: Sequence[Self], slots: Ints, tier: Tier) -> list[Floats]:
        return [query._estimate(slots, tier) for query in queries]

    def _estimate(self, slots: Ints, tier: Tier) -> Floats:
        each = self.compressed.estimate(byte_panel(self.projected(tier), self.bounds), slots, tier)
        greatest: Floats = (each + self.compressed.basis.projection.shared(self.probes)).max(axis=1)
        return greatest
