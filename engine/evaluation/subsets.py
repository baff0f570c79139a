"""Languages with some images left out, as temporary packs that search like any other."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from engine.arrays import Mask
from engine.evaluation.protocol import Protocol
from engine.pack.pack import open_pack
from engine.pack.publish import publish
from engine.store.base import Points, hash_list
from engine.vocabulary import Vocabulary
from index_config.errors import InputError


@contextmanager
def sides(source: Vocabulary, target: Vocabulary, protocol: Protocol) -> Iterator[list[Vocabulary]]:
    """The two languages with just the images that the protocol allows."""
    with tempfile.TemporaryDirectory(prefix="pictolex-", ignore_cleanup_errors=True) as scratch:
        both = [source, target]
        if protocol.drop_shared_images:
            both = _without_shared_images(source, target, Path(scratch))
        if protocol.max_images:
            both = [_with_first_images(side, protocol.max_images, Path(scratch)) for side in both]
        yield both


def _without_shared_images(
    source: Vocabulary, target: Vocabulary, scratch: Path
) -> list[Vocabulary]:
    first, second = (
        {image for slot in side.pack.slots.values() for image in hash_list(side.pack.hashes(slot))}
        for side in (source, target)
    )
    if not (shared := first & second):
        return [source, target]

    def unshared(points: Points) -> Mask:
        return np.array([image not in shared for image in hash_list(points.hashes)])

    return [_subset(side, unshared, scratch) for side in (source, target)]


def _with_first_images(vocabulary: Vocabulary, count: int, scratch: Path) -> Vocabulary:
    def first(points: Points) -> Mask:
        starts = points.word_starts()
        places = np.arange(len(points)) - np.repeat(starts, np.diff(starts, append=len(points)))
        return places < count

    return (
        vocabulary if vocabulary.pack.sizes.max() <= count else _subset(vocabulary, first, scratch)
    )


def _subset(vocabulary: Vocabulary, keep: Callable[[Points], Mask], scratch: Path) -> Vocabulary:
    folder, pack = Path(tempfile.mkdtemp(dir=scratch)), vocabulary.pack
    parts = (points[keep(points)] for points in pack.points(pack.candidates()))
    publish(folder, None, (), filter(len, parts))
    if (subset := open_pack(folder)) is None:
        raise InputError(
            f"The other language has every image of {vocabulary.language}, so none is left."
        )
    return Vocabulary(vocabulary.language, subset)
