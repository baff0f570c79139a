"""What is known of a run of words without their vectors, as columns and as one record a word."""

from collections.abc import Mapping, Sequence
from struct import Struct
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bytes, Floats, Halves, Ints, offsets_of
from engine.kernels.products import products
from engine.pack.columns import Columns
from engine.store.points import Points
from index_config.schema import HASH_BYTES, content_hash

NEAR_DUPLICATE_COSINE, IMAGES_COMPARED = 0.98, 2000
# A record is these, then the word's mean image in float32, then its images' hashes.
_HEAD = Struct("<qqd")


class Listing:
    def __init__(self, columns: Mapping[str, NDArray[Any]], words: Sequence[str] = ()) -> None:
        self.columns, self._words = columns, words
        self.sizes: Ints = columns["sizes"]
        self.offsets = offsets_of(self.sizes)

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

    @property
    def means(self) -> Floats:
        return self.columns["means"]

    @property
    def hashes(self) -> Bytes:
        return self.columns["hashes"]

    def holding(self, name: str, words: Ints | int) -> NDArray[Any]:
        """A whole column, of which only these words' rows may be read."""
        return self.columns[name]

    def rows(self, word: int) -> slice:
        return slice(self.offsets[word], self.offsets[word + 1])

    def record(self, word: int) -> bytes:
        repeats, rating = (self.columns[name][word] for name in ("near_duplicates", "concreteness"))
        head = _HEAD.pack(repeats, self.sizes[word], rating)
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
        "means": np.array(list(map(mean_image, words))),
        "hashes": points.hashes,
    }


def mean_image(images: Floats | Halves) -> Floats:
    """Doubles add float16 values exactly, so equal sets of images get equal means."""
    return np.asarray(images.mean(axis=0, dtype=np.float64), np.float32)


def _near_duplicates(images: Floats) -> int:
    """How many of a word's images nearly repeat a better-ranked one."""
    first = images[:IMAGES_COMPARED]
    return int((np.triu(products(first, first), 1) >= NEAR_DUPLICATE_COSINE).any(axis=0).sum())
