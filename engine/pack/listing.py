"""What is known of a run of words without their vectors, as columns and as one record a word."""

from collections.abc import Mapping, Sequence
from struct import Struct
from typing import Self

import numpy as np

from engine.arrays import Bytes, Doubles, Floats, Ints, offsets_of
from engine.kernels.products import products
from engine.pack.columns import Columns
from engine.store.points import Points
from index_config.schema import HASH_BYTES, content_hash

NEAR_DUPLICATE_COSINE, IMAGES_COMPARED = 0.98, 2000
# A record is these, then the word's mean image in float32, then its images' hashes.
_HEAD = Struct("<qqd")


class Listing:
    def __init__(self, columns: Columns, words: Sequence[str] = ()) -> None:
        self.sizes: Ints = columns["sizes"]
        self.concreteness: Doubles = columns["concreteness"]
        self.near_duplicates: Ints = columns["near_duplicates"]
        self.means: Floats = columns["means"]
        self.hashes: Bytes = columns["hashes"]
        self.offsets = offsets_of(self.sizes)
        self._words = words

    @classmethod
    def of(cls, points: Points) -> Self:
        """For points in word order."""
        return cls(summarise(points), points.words[points.word_starts()].tolist())

    @classmethod
    def from_records(cls, records: Mapping[str, bytes]) -> Self:
        words = sorted(records)
        repeats, sizes, ratings = zip(*(_HEAD.unpack_from(records[w]) for w in words), strict=True)
        split = len(records[words[0]]) - HASH_BYTES * sizes[0]
        means = b"".join(records[word][_HEAD.size : split] for word in words)
        hashes = b"".join(records[word][split:] for word in words)
        columns: Columns = {
            "sizes": np.array(sizes),
            "concreteness": np.array(ratings),
            "near_duplicates": np.array(repeats),
            "means": np.frombuffer(means, "<f4").reshape(len(words), -1),
            "hashes": np.frombuffer(hashes, np.uint8).reshape(-1, HASH_BYTES),
        }
        return cls(columns, words)

    @property
    def words(self) -> Sequence[str]:
        return self._words

    def rows(self, word: int) -> slice:
        return slice(self.offsets[word], self.offsets[word + 1])

    def record(self, word: int) -> bytes:
        head = _HEAD.pack(self.near_duplicates[word], self.sizes[word], self.concreteness[word])
        return b"".join([head, self.means[word].astype("<f4"), self.hashes[self.rows(word)].data])

    def fingerprint(self, word: int) -> bytes:
        """It leaves out the count of near-duplicates, which can vary with a CPU's rounding."""
        return content_hash(self.record(word)[8:])


def summarise(points: Points) -> Columns:
    firsts = points.word_starts()
    words = np.split(points.vectors.astype(np.float32), firsts[1:])
    return {
        "sizes": np.diff(firsts, append=len(points)),
        "concreteness": points.concreteness[firsts],
        "near_duplicates": np.array(list(map(_near_duplicates, words)), np.int64),
        # Doubles add float16 values exactly, so equal sets of images get equal means.
        "means": np.array([word.mean(axis=0, dtype=np.float64) for word in words], np.float32),
        "hashes": points.hashes,
    }


def _near_duplicates(images: Floats) -> int:
    """How many of a word's images nearly repeat a better-ranked one."""
    first = images[:IMAGES_COMPARED]
    return int((np.triu(products(first, first), 1) >= NEAR_DUPLICATE_COSINE).any(axis=0).sum())
