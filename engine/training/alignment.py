"""Aligning two languages' word vectors from uncertain seeds, by self-learning.

Each round projects both languages into one space by canonical correlation, as Artetxe et al. (2018)
do. In that space the seeds' guesses are weighed again, and common words that are each other's
nearest neighbours join them for the next round. WALIP (Dinh et al. 2022) also starts from pictures.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from engine.arrays import PRODUCTS_PER_BLOCK, Floats, Ints, Mask, mean_of_nearest, spread, unit_rows
from engine.search.query import TEMPERATURE_SHARE
from engine.training.seeds import Seeds
from engine.training.vector_maps import Spaces

SHRINKAGE = 4.0
# A self-learnt pair weighs 1 on average. A seed's guess weighs this much times its squared share.
PICTURE_WEIGHT, REVIEW_WEIGHT, GUESSES_USED = 3.0, 6.0, 3
# Beside the image score, when a seed's guesses are weighed again. Both are standardised.
TEXT_WEIGHT = 3.0
USUAL_WORDS, HUB_WORDS, HUB_NEIGHBOURS = 2000, 2000, 3
# Once a round finds this share of its pairs again, more rounds gain little.
SETTLED = 0.95


@dataclass(frozen=True)
class Projection:
    """The matrices that take each language's vectors into the shared space."""

    source: Floats
    target: Floats

    @classmethod
    def fit(cls, foreign: Floats, native: Floats, weights: Floats) -> Self:
        """Whiten each side, rotate them together, and stretch each axis by its correlation."""
        sides = [side * np.sqrt(weights)[:, None] for side in (foreign, native)]
        first, second = (_whitening(side) for side in sides)
        crossed = first @ (sides[0].T @ sides[1]) @ second
        left, correlations, right = np.linalg.svd(crossed, full_matrices=False)
        return cls(first @ left * correlations, second @ right.T * correlations)


class Aligner:
    def __init__(self, spaces: Spaces, seeds: Seeds) -> None:
        self._spaces, self._seeds = spaces, seeds
        self._shares: Floats = softmax(seeds.scores / TEMPERATURE_SHARE, axis=1)
        self.pairs: Ints = np.empty((0, 2), np.int64)
        self._pair_weights: Floats = np.empty(0, np.float32)

    def projection(self, used: Mask) -> Projection:
        """From the seeds that are `used`, and the pairs found so far."""
        seeds, at = self._seeds, np.flatnonzero(used)[:, None]
        best = np.argsort(-self._shares[used], axis=1, kind="stable")[:, :GUESSES_USED]
        trust = np.where(at < seeds.reviewed, REVIEW_WEIGHT, PICTURE_WEIGHT)
        words = np.append(np.repeat(seeds.words[used], GUESSES_USED), self.pairs[:, 0])
        others = np.append(seeds.guesses[at, best], self.pairs[:, 1])
        weights = np.append(trust * self._shares[at, best] ** 2, self._pair_weights)
        foreign, native = self._spaces.foreign[words], self._spaces.native[others]
        return Projection.fit(foreign, native, weights.astype(np.float32))

    def improve(self, used: Mask, commonest: int) -> bool:
        """One round, among each language's `commonest` words. False once they have settled."""
        projection, spaces, seeds = self.projection(used), self._spaces, self._seeds
        foreign = unit_rows(spaces.foreign[:commonest] @ projection.source)
        native = unit_rows(spaces.native[:commonest] @ projection.target)

        words = unit_rows(spaces.foreign[seeds.words] @ projection.source)
        rows, places = np.unique(seeds.guesses, return_inverse=True)
        guessed = unit_rows(spaces.native[rows] @ projection.target)
        cosines = np.einsum("wd,wgd->wg", words, guessed[places.reshape(seeds.guesses.shape)])
        deviations = (words @ native[:USUAL_WORDS].T).std(axis=1, keepdims=True).clip(min=1e-6)
        scores = seeds.scores + TEXT_WEIGHT * cosines / deviations
        self._shares = softmax(scores / TEMPERATURE_SHARE, axis=1)

        before = set(map(tuple, self.pairs.tolist()))
        found = [pair for pair in _mutual_neighbours(foreign, native) if pair not in seeds.rejected]
        self.pairs = np.array(found, np.int64).reshape(-1, 2)
        self._pair_weights = np.linspace(2, 0, len(found), endpoint=False, dtype=np.float32)
        return len(before.intersection(found)) < SETTLED * len(found)


def _whitening(rows: Floats) -> Floats:
    variances, axes = np.linalg.eigh(rows.T @ rows)
    matrix: Floats = axes / np.sqrt(variances.clip(min=0) + SHRINKAGE) @ axes.T
    return matrix


def _mutual_neighbours(foreign: Floats, native: Floats) -> list[tuple[int, int]]:
    """Rows that are each other's best by CSLS, with the best pair first."""
    foreign_hubs, native_hubs = (
        mean_of_nearest(own, others[spread(len(others), HUB_WORDS)], HUB_NEIGHBOURS) / 2
        for own, others in ((foreign, native), (native, foreign))
    )
    choices, scores = np.empty(len(foreign), np.int64), np.empty(len(foreign), np.float32)
    highest = np.full(len(native), -np.inf, np.float32)
    step = max(1, PRODUCTS_PER_BLOCK // len(native))
    for start in range(0, len(foreign), step):
        part = slice(start, start + step)
        table = foreign[part] @ native.T
        table -= native_hubs
        table -= foreign_hubs[part, None]
        choices[part] = table.argmax(axis=1)
        scores[part] = table[np.arange(len(table)), choices[part]]
        np.maximum(highest, table.max(axis=0), out=highest)
    order = np.argsort(-scores, kind="stable")
    mutual = order[(scores >= highest[choices])[order]]
    return list(zip(mutual.tolist(), choices[mutual].tolist(), strict=True))
