"""Languages with some images or words left out."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import numpy as np

from engine.arrays import Mask
from engine.evaluation.protocol import Protocol
from engine.pack.language import Language, Vocabulary
from engine.pack.pack import open_pack
from engine.pack.publish import publish
from engine.store.points import Points, hash_list
from index_config.errors import InputError

Target = TypeVar("Target", bound=Vocabulary | None)


@contextmanager
def sides(
    source: Language, target: Target, protocol: Protocol
) -> Iterator[tuple[Language, Target | Language]]:
    """The two languages with just the images that the protocol allows, in temporary packs."""
    with tempfile.TemporaryDirectory(prefix="pictolex-", ignore_cleanup_errors=True) as scratch:
        other: Target | Language = target
        if protocol.drop_shared_images and isinstance(other, Language):
            source, other = _without_shared_images(source, other, Path(scratch))
        if protocol.max_images:
            source = _with_first_images(source, protocol.max_images, Path(scratch))
            if isinstance(other, Language):
                other = _with_first_images(other, protocol.max_images, Path(scratch))
        yield source, other


def with_common_words(languages: Sequence[Vocabulary]) -> list[Vocabulary]:
    """One language as several indexes hold it, listing just the words that all of them have.

    Slots stay as they were. These are for posing a task: methods still see every word.
    """
    common = set.intersection(*(set(each.slots) for each in languages))
    return [each.only(common) for each in languages]


def _without_shared_images(source: Language, target: Language, scratch: Path) -> list[Language]:
    first, second = (side.pictures(side.slots.values()) for side in (source, target))
    if not (shared := first & second):
        return [source, target]

    def unshared(points: Points) -> Mask:
        return np.array([image not in shared for image in hash_list(points.hashes)])

    return [_subset(side, unshared, scratch) for side in (source, target)]


def _with_first_images(language: Language, count: int, scratch: Path) -> Language:
    def first(points: Points) -> Mask:
        starts = points.word_starts()
        places = np.arange(len(points)) - np.repeat(starts, np.diff(starts, append=len(points)))
        return places < count

    return (
        language if language.catalogue.sizes.max() <= count else _subset(language, first, scratch)
    )


def _subset(language: Language, keep: Callable[[Points], Mask], scratch: Path) -> Language:
    folder, pack = Path(tempfile.mkdtemp(dir=scratch)), language.catalogue
    parts = (points[keep(points)] for points in pack.points(pack.candidates()))
    publish(folder, None, (), filter(len, parts))
    if (subset := open_pack(folder)) is None:
        raise InputError(f"The other language has every image of {language.code}, so none is left.")
    return Language(language.code, subset)
