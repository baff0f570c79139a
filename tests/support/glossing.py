"""Synthetic pictures of named things, and a model that reads text, neither of which needs torch."""

from functools import cache
from tempfile import TemporaryDirectory
from zlib import crc32

import numpy as np

from engine.arrays import unit_rows
from engine.glosses import shipped_names
from ingest import Vectors
from tests.support import write_vectors

DIMENSION = 64


@cache
def shipped():
    return shipped_names("default")


def pictures_of(name, count=3, seed=0):
    """In the default model's space: the usual picture, moved towards the name's text."""
    names = shipped()
    own = names.vectors[names.words.index(name)] - names.vectors.mean(axis=0)
    noise = np.random.default_rng([seed, crc32(name.encode())]).standard_normal((count, len(own)))
    return unit_rows(names.usual_picture + own + 0.01 * noise)


def put(index, lang, words, model="default"):
    with TemporaryDirectory() as scratch:
        file = write_vectors(f"{scratch}/words.parquet", words)
        index.ingest(Vectors(file), lang, model=model)


class Reading:
    """A text's vector depends on its last word alone. `read` counts the texts."""

    name = "reading"

    def __init__(self, salt=0):
        self.read, self._salt = 0, salt

    def vector(self, text):
        seed = crc32(text.rstrip(".").rpartition(" ")[2].encode())
        return np.random.default_rng([self._salt, seed]).standard_normal(DIMENSION)

    def pictures_of(self, word):
        noise = np.random.default_rng(0).standard_normal((2, DIMENSION))
        return unit_rows(self.vector(word) + 0.1 * noise)

    def embed(self, images):
        return np.array([self.vector("zebra") for _ in images])

    def embed_text(self, texts):
        self.read += len(texts)
        return np.array(list(map(self.vector, texts)))
