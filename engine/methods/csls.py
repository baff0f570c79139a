"""Cross-domain similarity local scaling (Conneau et al. 2018), on words' mean images.

    csls(f, e) = 2 cos(f, e) - r(f) - r(e)

r is a word's mean cosine to its ten nearest words in the other language, so hubs lose their lead.
"""

from engine.arrays import Floats, mean_of_highest, mean_of_nearest, unit_rows
from engine.kernels.products import products
from engine.methods.plain import Scorer, Words
from engine.pack.language import SourceWord

NEIGHBOURS = 10


class Csls:
    name, label = "csls", "Mean pictures, by CSLS"

    def fit(self, source: Words, target: Words) -> Scorer:
        centroids = unit_rows(target.means)
        hubness = mean_of_nearest(centroids, unit_rows(source.means), NEIGHBOURS)

        def score(word: SourceWord, candidates: Words) -> Floats:
            cosines = products(unit_rows(word.images.mean(axis=0, keepdims=True)), centroids)
            scores: Floats = 2 * cosines[0] - mean_of_highest(cosines, NEIGHBOURS) - hubness
            return scores[candidates.numbers]

        return score
