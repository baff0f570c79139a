"""What a language's points say of their pictures, and the same points saying something else."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.pack.catalogue import Catalogue
from engine.store.points import Points, hash_list, texts


class Held(NamedTuple):
    origin: str
    rank: int


def size_of(catalogue: Catalogue, word: str) -> int:
    return int(catalogue.sizes[catalogue.slots[word]]) if word in catalogue.slots else 0


def held_by(catalogue: Catalogue, words: Iterable[str]) -> dict[str, dict[bytes, Held]]:
    """By word and content hash."""
    held: dict[str, dict[bytes, Held]] = defaultdict(dict)
    for points in _points(catalogue, words):
        columns = points.words, hash_list(points.hashes), points.origins, points.ranks.tolist()
        for word, image, origin, rank in zip(*columns, strict=True):
            held[word][image] = Held(origin, rank)
    return held


def repointed(catalogue: Catalogue, moved: Mapping[str, Mapping[bytes, Held]]) -> Iterator[Points]:
    for points in _points(catalogue, moved):
        pairs = enumerate(zip(points.words, hash_list(points.hashes), strict=True))
        found = {row: moved[word][image] for row, (word, image) in pairs if image in moved[word]}
        yield replace(
            points[np.array(list(found), np.int64)],
            origins=texts([held.origin for held in found.values()]),
            ranks=np.array([held.rank for held in found.values()], np.int64),
        )


def _points(catalogue: Catalogue, words: Iterable[str]) -> Iterator[Points]:
    slots = sorted(catalogue.slots[word] for word in words if word in catalogue.slots)
    return catalogue.points(np.array(slots, np.int64))
