"""The cosine of two words' mean images, which Kiela et al. (2015) call CNN-Mean.

centroid(f, e) = cos(mean of f's images, mean of e's images)
"""

from engine.arrays import Floats, unit_rows
from engine.kernels.products import products
from engine.methods.plain import Scorer, Words
from engine.pack.language import SourceWord


class Centroid:
    name, label = "centroid", "Mean pictures"

    def fit(self, source: Words, target: Words) -> Scorer:
        centroids = unit_rows(target.means)

        def score(word: SourceWord, candidates: Words) -> Floats:
            own = unit_rows(word.images.mean(axis=0, keepdims=True))
            return products(centroids, own, candidates.numbers)[:, 0]

        return score
