"""The fill: an image's best cosine in a word where Qdrant found it no neighbour.

It is estimated as `slope * (image . word centroid) + prior[word] + offset[image]`. The slope and
the priors are fitted here, on probe images; the offsets belong to a query.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import Floats

PROBES = 256


@dataclass(frozen=True)
class Fill:
    probes: Floats
    slope: float

    @classmethod
    def fit(cls, probes: Floats, best: Floats, centroids: Floats) -> Self:
        """`best[word, probe]` is the probe's best product in each of a sample of words."""
        central, best = _interaction(centroids @ probes.T), _interaction(best)
        energy = float((central * central).sum())
        return cls(probes, float((central * best).sum()) / energy if energy > 1e-9 else 1.0)

    def priors(self, mean_best: Floats, centroids: Floats) -> Floats:
        """`mean_best[word]` is the word's best product, averaged over the probes."""
        priors: Floats = mean_best - np.float32(self.slope) * (centroids @ self.probes.mean(axis=0))
        return priors


def _interaction(table: Floats) -> Floats:
    """What remains once priors and offsets have taken each row's and each column's mean."""
    rows_centred = table - table.mean(axis=1, keepdims=True)
    remainder: Floats = rows_centred - rows_centred.mean(axis=0)
    return remainder
