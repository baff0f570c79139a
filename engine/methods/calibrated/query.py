"""The calibrated score: AvgMax and centroid cosine in a whitened space, less a hub penalty.

docs/methods.md gives the formula. Whitening is applied wholly on the query's side, so this score
runs on the same pack, and the same Qdrant collection, as plain AvgMax.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from engine.arrays import Floats, Halves, Ints
from engine.kernels.products import products
from engine.pack.catalogue import Catalogue
from engine.pack.projection import Tier
from engine.search.query import Query

if TYPE_CHECKING:
    from engine.kernels.gpu import Sets
    from engine.search.resident import DeviceQueries, Resident

AVGMAX_WEIGHT, CENTROID_WEIGHT = np.float32(0.6), np.float32(0.4)
SHORTEST_CENTROID = 0.05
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

    @property
    def scale(self) -> np.float32:
        return AVGMAX_WEIGHT / np.float32(self.image_length)

    @cached_property
    def whitening(self) -> Whitening:
        return Whitening(self.axes)


class CalibratedQuery(Query):
    # The centroid term is known without hits, so fewer are needed.
    hits_per_image, follows_means = 40, True

    def __init__(
        self, catalogue: Catalogue, calibration: Calibration, images: Floats | Halves
    ) -> None:
        super().__init__(catalogue, images)
        self._fitted = calibration

    @cached_property
    def probes(self) -> Floats:
        applied, _, lengths = self._whitened
        return self._fitted.scale * applied / lengths

    @cached_property
    def _whitened(self) -> tuple[Floats, Floats, Floats]:
        """The centred images times the metric, the same without it, and their lengths under it."""
        centred = np.asarray(self.given - self._fitted.source_centre, np.float32)
        applied, lengths = self._fitted.whitening.apply(centred)
        return applied, centred, lengths.clip(min=TINY)[:, None]

    @cached_property
    def _centroid(self) -> tuple[float, float]:
        """What turns `likeness` into the centroid term: a weight, and its value at the centre."""
        (_, centred, lengths), scale = self._whitened, self._fitted.scale
        # The whitened centroid points the way of the mean probe, so `likeness` gives its cosine.
        squared_length = (self.centre * (centred / lengths).mean(axis=0)).sum() / scale
        weight = CENTROID_WEIGHT / (scale * np.sqrt(max(squared_length, TINY)))
        return weight, (self.centre * self._fitted.target_centre).sum()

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
        kept: Floats = np.einsum("i,ij->j", self.projected(tier).mean(axis=0), axes)
        return self.centre - kept

    def guesses(self, filled: Floats) -> Floats:
        shared = self.compressed.basis.projection.shared(self.centre[None])
        return filled + self.other_terms(self.rough_likeness + shared, np.arange(len(filled)))

    def other_terms(self, likeness: Floats, slots: Ints) -> Floats:
        weight, at_centre = self._centroid
        central = (likeness - at_centre) / self._fitted.centroid_lengths[slots]
        return np.asarray(weight * central - self._fitted.penalties[slots] - at_centre, np.float32)

    def on_device(self, images: Sets, language: Resident) -> DeviceQueries:
        """The same steps as above, for a whole batch, in torch."""
        from engine.search.resident import DeviceQueries

        fitted, send, scale = self._fitted, language.send, float(self._fitted.scale)
        centred, axes = images.rows - send(fitted.source_centre), send(fitted.axes)
        applied = centred - centred @ axes.T @ axes
        lengths = (applied * centred).sum(1, keepdim=True).clip(min=0).sqrt().clip(min=float(TINY))
        probes = replace(images, rows=scale * applied / lengths)
        centres = images.means(probes.rows)
        squared_lengths = (centres * images.means(centred / lengths)).sum(1, keepdim=True) / scale
        weights = float(CENTROID_WEIGHT) / (scale * squared_lengths.clip(min=float(TINY)).sqrt())
        at_centre = (centres * send(fitted.target_centre)).sum(1, keepdim=True)
        spans, penalties = (
            send(each[language.slots]) for each in (fitted.centroid_lengths, fitted.penalties)
        )
        return DeviceQueries(
            probes,
            lambda likeness: weights * (likeness - at_centre) / spans - penalties - at_centre,
        )


def centroid_lengths(
    target: Catalogue, whitening: Whitening, centre: Floats, image_length: float
) -> Floats:
    lengths = [
        whitening.apply(segment.means[start : start + 4096] - centre)[1]
        for segment in target.segments
        for start in range(0, len(segment.means), 4096)
    ]
    return np.concatenate(lengths).clip(min=SHORTEST_CENTROID * image_length)
