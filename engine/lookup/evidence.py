"""The pictures behind a word, and behind a translation."""

from collections.abc import Collection, Iterable

import numpy as np

from engine.arrays import Floats, Ints
from engine.kernels.products import products
from engine.lookup import senses
from engine.pack.language import Language
from engine.results.lookups import (
    Evidence,
    Explanation,
    Lookup,
    Match,
    Sense,
    SenseEvidence,
    StoredImage,
)
from engine.results.words import Entry
from engine.store.points import Points, hex_list


def entries(word: str, language: Language, concreteness_source: str) -> tuple[Entry, ...]:
    spellings = (_points(language, [slot]) for slot in language.find(word))
    return tuple(
        Entry(
            points.words[0],
            language.code,
            float(points.concreteness[0]),
            concreteness_source,
            _images(points),
        )
        for points in spellings
    )


def matches(source: Language, word: str, target: Language, other: str) -> tuple[Match, ...]:
    """Each image of `word` with its nearest image of `other`, closest first."""
    ours, theirs = _points(source, source.find(word)), _points(target, target.find(other))
    return _closest_first(_matches(ours.vectors.astype(np.float32), _images(ours), theirs))


def stored_images(language: Language, word: str) -> tuple[StoredImage, ...]:
    return _images(_points(language, language.find(word)))


def explain(
    lookup: Lookup,
    source: Language | None,
    target: Language | None,
    only: Collection[str] | None,
    likeness: senses.Likeness | None,
) -> Explanation:
    """From the word's pictures, or from `only` those with these content hashes."""
    words = [each.word for each in lookup.translations]
    by_pictures = [each.word for each in lookup.translations if not each.gloss]
    slots = source.matching(lookup.word) if source and lookup.matched else []
    ours = _points(source, slots) if source and slots else None
    if ours and only is not None:
        ours = ours[np.array([image in only for image in hex_list(ours.hashes)])]
    if not (source and ours):
        return Explanation((), tuple(Evidence(word, ()) for word in words))
    images, pictured = _images(ours), points_by_word(target, by_pictures)
    vectors = ours.vectors.astype(np.float32)
    coherent, strays = senses.group(vectors, likeness)
    groups = [*coherent, strays] if len(strays) else coherent

    def evidence(word: str) -> Evidence:
        if word not in pictured:
            return Evidence(word, ())
        found = _matches(vectors, images, pictured[word])
        return Evidence(word, tuple(_of_sense(found, rows) for rows in groups))

    return Explanation(
        tuple(Sense(tuple(images[row] for row in rows), rows is not strays) for rows in groups),
        tuple(map(evidence, words)),
    )


def points_by_word(language: Language | None, words: Iterable[str]) -> dict[str, Points]:
    """Those of the words that are indexed as they are spelt, in one read."""
    if language is None:
        return {}
    pack = language.catalogue
    slots = np.array(sorted({pack.slots[word] for word in words if word in pack.slots}), np.int64)
    return {
        points.words[rows[0]]: points[rows[0] : rows[-1] + 1]
        for points in (pack.points(slots) if len(slots) else ())
        for rows in np.split(np.arange(len(points)), points.word_starts()[1:])
    }


def _matches(vectors: Floats, images: Iterable[StoredImage], theirs: Points) -> list[Match]:
    cosines = products(vectors, theirs.vectors.astype(np.float32))
    nearest = map(_images(theirs).__getitem__, cosines.argmax(axis=1).tolist())
    return list(map(Match, images, nearest, cosines.max(axis=1).clip(-1, 1).tolist()))


def _of_sense(found: list[Match], rows: Ints) -> SenseEvidence:
    own = _closest_first(found[row] for row in rows)
    return SenseEvidence(sum(match.cosine for match in own) / len(own), own)


def _closest_first(found: Iterable[Match]) -> tuple[Match, ...]:
    return tuple(sorted(found, key=lambda match: -match.cosine))


def _points(language: Language, slots: list[int]) -> Points:
    """An image that several spellings share counts once, as it does in a lookup."""
    points = Points.join(list(language.catalogue.points(np.array(slots))))
    return points[np.sort(np.unique(points.hashes, axis=0, return_index=True)[1])]


def _images(points: Points) -> tuple[StoredImage, ...]:
    return tuple(map(StoredImage, hex_list(points.hashes), points.origins, points.ranks.tolist()))
