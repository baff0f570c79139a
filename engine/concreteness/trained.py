"""The trained estimate: a perceptron with one hidden layer, stored as plain arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import pairwise
from typing import Self

import numpy as np

from engine.arrays import Doubles, Floats, Ints
from engine.concreteness.rater import HIGHEST_RATING, LOWEST_RATING
from engine.npz import bundle, unbundle
from engine.perceptron import Perceptron


class Features(StrEnum):
    IMAGES = "images"
    WORDS = "words"
    BOTH = "both"

    def of(self, images: Floats, words: Floats) -> Floats:
        return np.hstack({"images": [images], "words": [words], "both": [images, words]}[self])


def image_features(vectors: Floats, offsets: Ints) -> Floats:
    """Each word's element-wise mean and standard deviation."""
    sets = (vectors[start:stop].astype(np.float64) for start, stop in pairwise(offsets.tolist()))
    return np.array([np.append(rows.mean(axis=0), rows.std(axis=0)) for rows in sets], np.float32)


@dataclass(frozen=True)
class TrainedRater:
    """Rates by images alone, except for the words in `word_vectors`, which `features` rates."""

    perceptrons: Mapping[Features, Perceptron]
    features: Features = Features.IMAGES
    language: str = ""
    word_vectors: Mapping[str, Floats] = field(default_factory=dict)
    source: str = "trained"

    def rate(self, vectors: Floats, offsets: Ints, words: Sequence[str] = ()) -> Doubles:
        images = image_features(vectors, offsets)
        ratings = self.perceptrons[Features.IMAGES].predict(images)
        if known := [at for at, word in enumerate(words) if word in self.word_vectors]:
            texts = np.array([self.word_vectors[words[at]] for at in known])
            ratings[known] = self.perceptrons[self.features].predict(
                self.features.of(images[known], texts)
            )
        return ratings.clip(LOWEST_RATING, HIGHEST_RATING).round(2)

    def to_bytes(self) -> bytes:
        about = {
            "features": self.features,
            "language": self.language,
            "words": list(self.word_vectors),
        }
        arrays = {
            f"{kind}.{name}": array
            for kind, perceptron in self.perceptrons.items()
            for name, array in vars(perceptron).items()
        }
        arrays["word_vectors"] = np.array(list(self.word_vectors.values()), np.float32)
        return bundle(about, arrays)

    @classmethod
    def from_bytes(cls, data: bytes | None, language: str) -> Self:
        """The rater for one language: word vectors belong to the language it was trained on."""
        about, stored = unbundle(data, "concreteness model")
        features = Features(about["features"])
        perceptrons = {
            kind: Perceptron(*(stored[f"{kind}.{name}"] for name in Perceptron.__annotations__))
            for kind in {Features.IMAGES, features}
        }
        if language != about["language"]:
            return cls(perceptrons)
        word_vectors = dict(zip(about["words"], stored["word_vectors"], strict=True))
        return cls(perceptrons, features, language, word_vectors)
