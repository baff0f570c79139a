"""AvgMax (Bergsma and Van Durme 2011; Hewitt et al. 2018), on the raw vectors.

    AvgMax(f, e) = mean over f's images i of (max over e's images j of cos(i, j))

It is what the kernel computes, so its query is the plain one.
"""

from functools import partial

from engine.methods.base import ImageMethod, Pair
from engine.search.query import Query, Scoring


class AvgMax(ImageMethod):
    name, label, gives_cosines = "avgmax", "AvgMax", True

    def scoring(self, pair: Pair) -> Scoring:
        return partial(Query, pair.target.catalogue)
