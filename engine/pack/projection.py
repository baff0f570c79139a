"""The directions along which a language's images are compressed.

A cosine `q . r` is `q . mean + q . (r - mean)`. The first term is the same for every candidate, so
only the second is estimated, in the span of the mean and the main principal components.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np

from engine.arrays import Floats, Halves, spread
from engine.kernels.products import products

SAMPLE_VALUES, FEWEST_SAMPLE_ROWS = 1 << 23, 2048
FEWEST_COMPONENTS, MOST_COMPONENTS, COMPONENT_STEP = 64, 512, 16


class Tier(StrEnum):
    """Every word is scored in the coarse form, and the promising ones again in the fine."""

    COARSE = "coarse"
    FINE = "fine"


# Components are added until the spread they leave out of a cosine is this share of the whole.
LOST_SPREAD = {Tier.COARSE: 0.17, Tier.FINE: 0.06}


@dataclass(frozen=True)
class Projection:
    mean: Floats
    axes: dict[Tier, Floats]

    @classmethod
    def fit(cls, vectors: Halves) -> Self:
        sample = vectors[spread(len(vectors), sample_size(vectors.shape[1]))].astype(np.float32)
        mean = sample.mean(axis=0)
        variances, components = principal_components(sample - mean)
        lost = np.cumsum(variances[::-1] ** 2)[::-1]
        axes = {}
        for tier, share in LOST_SPREAD.items():
            needed = max(FEWEST_COMPONENTS, int((lost > share**2 * lost[0]).sum()))
            width = min(len(variances), -(-needed // COMPONENT_STEP) * COMPONENT_STEP)
            span = np.linalg.qr(np.column_stack([mean, components[:, : width - 1]]))[0]
            # A rotation gives all axes a like range, so one byte step suits them all. It also
            # pads them to whole cells of four.
            rotation = np.linalg.qr(_noise(-(-width // 4) * 4, width))[0]
            axes[tier] = np.ascontiguousarray(rotation @ span.T, np.float32)
        return cls(mean, axes)

    def rows(self, vectors: Halves | Floats, tier: Tier) -> Floats:
        return (vectors - self.mean) @ self.axes[tier].T

    def queries(self, images: Floats, tier: Tier) -> Floats:
        return products(images, self.axes[tier])

    def shared(self, images: Floats) -> Floats:
        """The term of each image's products that is the same for every row."""
        shared: Floats = products(self.mean[None], images)[0]
        return shared


def sample_size(dimension: int) -> int:
    """How many images to estimate a covariance from."""
    return max(FEWEST_SAMPLE_ROWS, SAMPLE_VALUES // max(dimension, 512))


def principal_components(centred: Floats) -> tuple[Floats, Floats]:
    """Sums of squares and their directions as columns, greatest first."""
    dimension = centred.shape[1]
    span = np.eye(dimension, min(dimension, MOST_COMPONENTS), dtype=np.float32)
    if dimension > MOST_COMPONENTS:
        # Subspace iteration: a full decomposition takes half a minute at 4,096 dimensions.
        span = _noise(dimension, int(np.clip(len(centred), FEWEST_COMPONENTS, MOST_COMPONENTS)))
        for _ in range(2):
            span = np.linalg.qr(centred.T @ (centred @ span))[0]
    within = centred @ span
    variances, directions = np.linalg.eigh(within.T @ within)
    return variances[::-1], span @ directions[:, ::-1]


def _noise(rows: int, columns: int) -> Floats:
    return np.random.default_rng(0).standard_normal((rows, columns), np.float32)
