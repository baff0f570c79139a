"""Languages with some images or words left out."""

import copy
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from engine.arrays import Mask
from engine.evaluation.protocol import Protocol
from engine.pack.language import Language
from engine.pack.pack import open_pack
from engine.pack.publish import publish
from engine.store.points import Points, hash_list
from index_config.errors import InputError


@contextmanager
def sides(source: Language, target: Language, protocol: Protocol) -> Iterator[list[Language]]:
    """The two languages with just the images that the protocol allows, in temporary packs."""
    with tempfile.TemporaryDirectory(prefix="pictolex-", ignore_cleanup_errors=True) as scratch:
        both = [source, target]
        if protocol.drop_shared_images:
            both = _without_shared_images(source, target, Path(scratch))
        if protocol.max_images:
            both = [_with_first_images(side, protocol.max_images, Path(scratch)) for side in both]
        yield both


def with_common_words(languages: Sequence[Language]) -> list[Language]:
    """One language as several indexes hold it, listing just the words that all of them have.

    Slots stay as they were. These are for posing a task: methods still see every word.
    """
    common = set.intersection(*(set(each.catalogue.slots) for each in languages))

    def narrowed(language: Language) -> Language:
        if len(common) == len(language.catalogue.slots):
            return language
        view = copy.copy(language.catalogue)
        view.slots = {word: slot for word, slot in view.slots.items() if word in common}
        view.live = np.isin(np.arange(len(view.live)), list(view.slots.values()))
        return Language(language.code, view)

    return list(map(narrowed, languages))


def _without_shared_images(source: Language, target: Language, scratch: Path) -> list[Language]:
    first, second = (
        {
            image
            for slot in side.catalogue.slots.values()
            for image in hash_list(side.catalogue.hashes(slot))
        }
        for side in (source, target)
    )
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
