"""The calibrated score: AvgMax and centroid cosine in a whitened space, less a hub penalty.

docs/methods.md gives the formula. Whitening is applied wholly on the query's side, so this score
runs on the same pack, and the same Qdrant collection, as plain AvgMax.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from engine.arrays import Floats, Ints
from engine.kernels.products import products
from engine.pack.catalogue import Catalogue
from engine.pack.projection import Tier
from engine.search.query import Query

AVGMAX_WEIGHT, CENTROID_WEIGHT = np.float32(0.6), np.float32(0.4)
TINY = np.float32(1e-6)


class Whitening:
    """The metric `I - axes.T @ axes`: the target's inverse covariance, shrunk, up to a factor."""

    def __init__(self, axes: Floats) -> None:
        self.axes, self._transposed = np.ascontiguousarray(axes), np.ascontiguousarray(axes.T)

    def apply(self, rows: Floats) -> tuple[Floats, Floats]:
        """Rows times the metric, and their lengths under it."""
        applied = rows - products(products(rows, self.axes), self._transposed)
        return applied, np.sqrt(np.einsum("ij,ij->i", applied, rows).clip(min=0))


@dataclass(frozen=True)
class Calibration:
    """A language pair's statistics. The last three have one entry for each slot of the target."""

    source_centre: Floats
    target_centre: Floats
    axes: Floats
    image_length: float
    temperature: float
    centroid_lengths: Floats
    penalties: Floats
    commonness: Floats

    @cached_property
    def whitening(self) -> Whitening:
        return Whitening(self.axes)


class CalibratedQuery(Query):
    # The centroid term is known without hits, so fewer are needed.
    hits_per_image = 40

    def __init__(self, pack: Catalogue, calibration: Calibration, images: Floats) -> None:
        self._fitted = calibration
        centred = images - calibration.source_centre
        applied, lengths = calibration.whitening.apply(centred)
        lengths = lengths.clip(min=TINY)[:, None]
        scale = AVGMAX_WEIGHT / np.float32(calibration.image_length)
        super().__init__(pack, images, scale * applied / lengths)

        # The whitened centroid points the way of the mean probe, so `likeness` gives its cosine.
        squared_length = (self.centre * (centred / lengths).mean(axis=0)).sum() / scale
        self._centroid_weight = CENTROID_WEIGHT / (scale * np.sqrt(max(squared_length, TINY)))
        self._at_centre = (self.centre * calibration.target_centre).sum()

    @property
    def temperature(self) -> float:
        return self._fitted.temperature

    def exact(self, slots: Ints) -> Floats:
        return super().exact(slots) + self.other_terms(self.likeness(slots), slots)

    @classmethod
    def estimates(cls, queries: Sequence[Self], slots: Ints, tier: Tier) -> list[Floats]:
        # Whitening stresses the directions that compression drops. A word's mean restores them.
        vectors = np.array(
            [part for query in queries for part in (query.centre, query._dropped(tier))]
        )
        found = queries[0].catalogue.mean_products(vectors, slots).T
        terms = zip(
            queries, super().estimates(queries, slots, tier), found[::2], found[1::2], strict=True
        )
        return [
            coded + dropped + query.other_terms(likeness, slots)
            for query, coded, likeness, dropped in terms
        ]

    def _dropped(self, tier: Tier) -> Floats:
        axes = self.compressed.basis.projection.axes[tier]
        kept: Floats = np.einsum("i,ij->j", self.projected[tier].mean(axis=0), axes)
        return self.centre - kept

    def guesses(self, filled: Floats) -> Floats:
        shared = self.compressed.basis.projection.shared(self.centre[None])
        return filled + self.other_terms(self.rough_likeness + shared, np.arange(len(filled)))

    def other_terms(self, likeness: Floats, slots: Ints) -> Floats:
        central = (likeness - self._at_centre) / self._fitted.centroid_lengths[slots]
        terms: Floats = (
            self._centroid_weight * central - self._fitted.penalties[slots] - self._at_centre
        )
        return terms
