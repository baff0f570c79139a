"""The pictures behind a word, and behind a translation."""

import numpy as np

from engine.results import Entry, Match, StoredImage
from engine.store.base import Points, hash_list
from engine.vocabulary import Vocabulary


def entries(word: str, vocabulary: Vocabulary, concreteness_source: str) -> tuple[Entry, ...]:
    spellings = (_points(vocabulary, [slot]) for slot in vocabulary.find(word))
    return tuple(
        Entry(
            points.words[0],
            vocabulary.language,
            float(points.concreteness[0]),
            concreteness_source,
            _images(points),
        )
        for points in spellings
    )


def matches(source: Vocabulary, word: str, target: Vocabulary, other: str) -> tuple[Match, ...]:
    """Each image of `word` with its nearest image of `other`, closest first."""
    ours, theirs = _points(source, source.find(word)), _points(target, target.find(other))
    cosines = ours.vectors.astype(np.float32) @ theirs.vectors.astype(np.float32).T
    nearest = _images(theirs[cosines.argmax(axis=1)])
    found = map(Match, _images(ours), nearest, cosines.max(axis=1).clip(-1, 1).tolist())
    return tuple(sorted(found, key=lambda match: -match.cosine))


def _points(vocabulary: Vocabulary, slots: list[int]) -> Points:
    return Points.join(list(vocabulary.pack.points(np.array(slots))))


def _images(points: Points) -> tuple[StoredImage, ...]:
    hashes = (image.hex() for image in hash_list(points.hashes))
    return tuple(map(StoredImage, hashes, points.origins, points.ranks.tolist()))
