"""Sorting a word's pictures into groups that look alike."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Floats, Ints, spread
from engine.kernels.products import products
from engine.vocabulary import Vocabulary
from index_config.words import word_hash

SAMPLED_WORDS, SAMPLED_IMAGES_A_WORD = 64, 8
# Groups join while they are more alike than this share of pairs from different words.
STRANGER_QUANTILE = 0.95
MOST_CLUSTERED, MOST_SENSES, SMALLEST_SHARE, FEW = 500, 6, 0.08, 8


@dataclass(frozen=True)
class _Background:
    """A language's mean image, and the likeness about it that strangers seldom reach."""

    centre: Floats
    bar: float


_backgrounds: WeakKeyDictionary[Vocabulary, _Background] = WeakKeyDictionary()


def group(vectors: Floats, language: Vocabulary) -> tuple[list[Ints], Ints]:
    """The rows of each sense, largest sense and most typical row first; and the strays."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    if len(vectors) == 1 or len(language.pack.slots) == 1:
        return [np.arange(len(vectors))], np.arange(0)
    if (background := _backgrounds.get(language)) is None:
        background = _backgrounds[language] = _background(language)
    units, sample = _about(vectors, background.centre), spread(len(vectors), MOST_CLUSTERED)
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


def _background(language: Vocabulary) -> _Background:
    pack = language.pack
    words = sorted(pack.slots, key=word_hash)[:SAMPLED_WORDS]
    sets = [
        vectors[spread(len(vectors), SAMPLED_IMAGES_A_WORD)]
        for points in pack.points(np.array([pack.slots[word] for word in words]))
        for vectors in np.split(points.vectors, points.word_starts()[1:])
    ]
    vectors = np.concatenate(sets, dtype=np.float32)
    owners = np.repeat(np.arange(len(sets)), list(map(len, sets)))
    centre = vectors.mean(axis=0)
    units = _about(vectors, centre)
    strangers = products(units, units)[owners[:, None] < owners]
    return _Background(centre, float(np.quantile(strangers, STRANGER_QUANTILE)))


def _about(vectors: Floats, centre: Floats) -> Floats:
    rows = vectors - centre
    units: Floats = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-6)
    return units
