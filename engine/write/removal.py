"""Taking images, words and languages out of an index."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import numpy as np

from engine.arrays import Ints
from engine.pack.pack import open_pack
from engine.results import Removal
from engine.store.base import hash_list
from engine.vocabulary import Vocabulary
from engine.write.writer import Writer
from index_config.errors import InputError
from index_config.schema import HASH_PATTERN, content_hash, file_origin
from index_config.words import spelling


def remove_image(
    writer: Writer, languages: Sequence[Vocabulary], image: str, word: str | None
) -> tuple[Removal, ...]:
    images = _identify(image, languages)
    removals = []
    for language in languages:
        slots, _ = language.pack.holders(images)
        if word is not None:
            slots = slots[slots == language.pack.slots.get(spelling(word))]
        if len(slots):
            removals.append(_remove_points(writer, language, slots, images))
    if not removals:
        holder = "No word" if word is None else f'No word spelt "{word}"'
        codes = ", ".join(language.language for language in languages)
        raise InputError(f"{holder} in {codes} has the image {image}.")
    return tuple(removals)


def remove_words(writer: Writer, language: Vocabulary, words: Iterable[str]) -> Removal:
    if isinstance(words, str):
        words = [words]
    slots = np.unique(np.array([language.find_exactly(word) for word in words], np.int64))
    return _remove_points(writer, language, slots)


def remove_pictures(
    writer: Writer, language: Vocabulary, pairs: Iterable[tuple[str, str]]
) -> Removal:
    done = [
        _remove_points(writer, language, np.array([slot]), [bytes.fromhex(image)])
        for word, image in set(pairs)
        if (slot := language.pack.slots.get(word)) is not None
        and bytes.fromhex(image) in hash_list(language.pack.hashes(slot))
    ]
    return Removal(language.language, sum(x.words for x in done), sum(x.images for x in done))


def remove_language(writer: Writer, language: Vocabulary) -> Removal:
    pack = language.pack
    with writer.language(language.language) as changes:
        changes.drop()
    writer.items.discard_language(language.language)
    _forget_unused(writer, (image for part in pack.segments for image in hash_list(part.hashes)))
    return Removal(language.language, len(pack.slots), pack.images)


def _identify(image: str, languages: Sequence[Vocabulary]) -> list[bytes]:
    """The content hashes that a file, a hash or a recorded origin stands for."""
    from engine.embed.decode import read_image_file

    if Path(image).is_file():
        return [content_hash(read_image_file(Path(image)))]
    if re.fullmatch(HASH_PATTERN, image):
        return [bytes.fromhex(image)]
    origins = {image, file_origin(Path(image))}
    return [
        row.tobytes()
        for language in languages
        for points in language.pack.points(language.pack.candidates())
        for row in points.hashes[[origin in origins for origin in points.origins]]
    ]


def _remove_points(
    writer: Writer, language: Vocabulary, slots: Ints, images: Collection[bytes] | None = None
) -> Removal:
    """Remove these words' `images`, or all that they have."""
    removed: list[tuple[str, bytes]] = []
    words_gone: set[str] = set()
    with writer.language(language.language) as changes:
        for points in language.pack.points(slots):
            chosen = np.array(
                [images is None or each in images for each in hash_list(points.hashes)]
            )
            changes.delete(points[chosen])
            removed += zip(points.words[chosen], hash_list(points.hashes[chosen]), strict=True)
            words_gone |= set(points.words) - set(points.words[~chosen])
    writer.items.discard(language.language, removed, words_gone)
    _forget_unused(writer, (image for _, image in removed))
    return Removal(language.language, len(words_gone), len(removed))


def _forget_unused(writer: Writer, images: Iterable[bytes]) -> None:
    """Drop the thumbnails of those images that no word has any more."""
    if not writer.pictures.exists():
        return
    unused = set(images)
    for code in writer.layout.language_codes():
        if pack := open_pack(writer.layout.language(code).pack):
            unused.difference_update(pack.holders(list(unused))[1])
    writer.pictures.discard(unused)
