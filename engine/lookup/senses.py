"""Sorting a word's pictures into groups that look alike."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints, spread, unit_rows
from engine.kernels.products import products
from engine.pack.language import Language

SAMPLED_WORDS, SAMPLED_IMAGES_A_WORD = 64, 8
# Groups join while they are more alike than this share of pairs from different words.
STRANGER_QUANTILE = 0.95
MOST_CLUSTERED, MOST_SENSES, SMALLEST_SHARE, FEW = 500, 6, 0.08, 8


@dataclass(frozen=True)
class _Background:
    """A language's mean image, and the likeness about it that strangers seldom reach."""

    centre: Floats
    bar: float


def group(vectors: Floats, language: Language) -> tuple[list[Ints], Ints]:
    """The rows of each sense, largest sense and most typical row first; and the strays."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    if len(vectors) == 1 or len(language.catalogue.slots) == 1:
        return [np.arange(len(vectors))], np.arange(0)
    background = language.derived.get(_Background, lambda: _background(language))
    units, sample = unit_rows(vectors - background.centre), spread(len(vectors), MOST_CLUSTERED)
    distances = squareform((1 - products(units, units[sample], sample)).clip(min=0), checks=False)
    clusters = fcluster(linkage(distances, "average"), 1 - background.bar, "distance")
    sizes = np.bincount(clusters)
    kept = np.argsort(-sizes, kind="stable")[:MOST_SENSES]
    # Among many pictures, two are alike by chance.
    kept = kept[sizes[kept] >= max(2 if len(sample) <= FEW else 3, SMALLEST_SHARE * len(sample))]
    if not len(kept):
        return [], np.arange(len(vectors))

    members = [sample[clusters == cluster] for cluster in kept]
    likeness = products(units, np.array([units[rows].mean(axis=0) for rows in members]))
    labels = np.where(likeness.max(axis=1) >= background.bar, likeness.argmax(axis=1), -1)
    for label, rows in enumerate(members):
        labels[rows] = label
    senses = [np.flatnonzero(labels == label) for label in range(len(kept))]
    senses = [
        rows[np.argsort(-likeness[rows, at], kind="stable")] for at, rows in enumerate(senses)
    ]
    return sorted(senses, key=len, reverse=True), np.flatnonzero(labels < 0)


def _background(language: Language) -> _Background:
    pack = language.catalogue
    sets = [
        vectors[spread(len(vectors), SAMPLED_IMAGES_A_WORD)]
        for points in pack.points(pack.shuffled[:SAMPLED_WORDS])
        for vectors in np.split(points.vectors, points.word_starts()[1:])
    ]
    vectors = np.concatenate(sets, dtype=np.float32)
    owners = np.repeat(np.arange(len(sets)), list(map(len, sets)))
    centre = vectors.mean(axis=0)
    units = unit_rows(vectors - centre)
    strangers = products(units, units)[owners[:, None] < owners]
    return _Background(centre, float(np.quantile(strangers, STRANGER_QUANTILE)))
