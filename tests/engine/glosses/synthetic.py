"""Pictures and an encoder made from the shipped text vectors, so that no model is needed."""

import re

import numpy as np

from engine.arrays import unit_rows


def showing(names, *words, count=1, noise=0.0, seed=0):
    """Synthetic pictures: the usual picture, moved towards what is distinctive of the words."""
    rows = [names.words.index(word) for word in words]
    distinctive = unit_rows(names.vectors[rows] - names.vectors.mean(axis=0)).mean(axis=0)
    scatter = np.random.default_rng(seed).normal(size=(count, len(distinctive)))
    return unit_rows(names.usual_picture + 0.3 * distinctive + noise * unit_rows(scatter))


def _subject(text):
    return re.sub(r"^(a (photo|close-up picture) of )?(an? |the )?|\.$", "", text)


class Lookup:
    """An encoder that knows the shipped texts, and gives any other a random vector."""

    def __init__(self, names):
        self.known, self.asked = (
            dict(zip(map(_subject, names.texts), names.vectors, strict=True)),
            [],
        )
        self._rng, self._mean = np.random.default_rng(0), names.vectors.mean(axis=0)

    def embed(self, texts, progress=None):
        self.asked += texts
        return unit_rows([self.known.get(_subject(text), self._random()) for text in texts])

    def _random(self):
        return self._mean + 0.02 * self._rng.normal(size=len(self._mean))
