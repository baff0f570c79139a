"""Taking images, words and languages out of an index.

A removal is planned, and the plan stored, before anything changes. If it is cut short, the next
writer carries it out.
"""

import json
import os
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import astuple, dataclass, replace
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path

import numpy as np

from engine.arrays import Ints
from engine.backends.base import Backend
from engine.entries.prints import Prints
from engine.pack.catalogue import Catalogue
from engine.pack.language import Language
from engine.results.items import Removal
from engine.store.ledger import ledgers, release
from engine.store.points import hash_list, hex_list
from engine.store.statuses import Removed
from engine.write.entries import hide, keep_translated
from engine.write.renaming import finish_renaming
from engine.write.topics import forget_language
from engine.write.writer import Writer
from index_config.documents import calibration_name, pair_model_name
from index_config.errors import InputError
from index_config.schema import HASH_PATTERN, content_hash, file_origin
from index_config.shard import WHOLE, Shard
from index_config.words import spelling

PLANS = "removal"


@dataclass(frozen=True)
class Plan:
    """`words` go altogether. If the language goes `whole`, nothing need be listed.

    A word that only loses its pictures stays in the dictionary if it has a translation. One that
    is `named` for removal does not.
    """

    result: Removal
    whole: bool
    words: Sequence[str] = ()
    images: Sequence[Removed] = ()
    named: bool = False


def finish_interrupted(writer: Writer) -> dict[str, tuple[Removal, ...]]:
    """The outcome of each removal that had been left, by its request."""
    finish_renaming(writer)
    finished = {}
    for request, stored in writer.backend.records.scan(PLANS).items():
        plans = [
            Plan(Removal(*result), whole, words, [Removed(*each) for each in images], *rest)
            for result, whole, words, images, *rest in json.loads(stored)
        ]
        finished[request] = _carry_out(writer, request, plans)
    return finished


def remove(
    writer: Writer, request: Sequence[object], plan: Callable[[], Sequence[Plan]]
) -> tuple[Removal, ...]:
    """`request` tells a command that is being run again after an interruption."""
    key = _key(request)
    if (finished := finish_interrupted(writer).get(key)) is not None:
        return finished
    # What to change is read from what is published, so that must be up to date.
    writer.repair_all()
    plans = plan()
    return _carry_out(writer, _stored(writer, key, plans), plans)


def remove_pairs(
    writer: Writer, code: str, pairs: Iterable[tuple[str, bytes]], shard: Shard
) -> None:
    """Take (word, content hash) pairs out of a language that was published just now."""
    if catalogue := writer.backend.catalogue(code):
        chosen = sorted((word, image.hex()) for word, image in pairs)
        plans = [_plan_pairs(code, catalogue, chosen)]
        _carry_out(writer, _stored(writer, _key([code, chosen]), plans), plans, shard)


def plan_image(languages: Sequence[Language], image: str, word: str | None) -> list[Plan]:
    images = _identify(image, languages)
    names, plans = set(map(bytes.hex, images)), []
    for language in languages:
        slots, _ = language.catalogue.holders(images)
        if word is not None:
            slots = slots[slots == language.catalogue.slots.get(spelling(word))]
        if len(slots):
            plans.append(
                _plan(language.code, language.catalogue, slots, lambda i: i.content_hash in names)
            )
    if not plans:
        holder = "No word" if word is None else f'No word spelt "{word}"'
        codes = ", ".join(language.code for language in languages)
        raise InputError(f"{holder} in {codes} has the image {image:.300}.")
    return plans


def plan_pictures(language: Language, pairs: Iterable[tuple[str, str]]) -> list[Plan]:
    return [_plan_pairs(language.code, language.catalogue, pairs)]


def plan_words(code: str, catalogue: Catalogue | None, words: Collection[str]) -> list[Plan]:
    """For words that need have no pictures."""
    plan = Plan(Removal(code, 0, 0), False)
    if catalogue:
        slots = sorted(catalogue.slots[word] for word in words if word in catalogue.slots)
        plan = _plan(code, catalogue, np.array(slots, np.int64), lambda each: True)
    result = replace(plan.result, words=len(words))
    return [replace(plan, result=result, words=sorted(words), named=True)]


def _identify(image: str, languages: Sequence[Language]) -> list[bytes]:
    """The content hashes that a file, a hash or a recorded origin stands for."""
    from engine.embed.images.decode import read_image_file

    # Unlike `Path.is_file`, this does not fail on an address too long to be a path.
    if os.path.isfile(image):  # noqa: PTH113
        present = [content_hash(read_image_file(Path(image)))]
        # Otherwise the file has changed since it was ingested.
        if any(language.catalogue.holders(present)[1] for language in languages):
            return present
    elif re.fullmatch(HASH_PATTERN, image):
        return [bytes.fromhex(image)]
    origins = {spelling(image), spelling(file_origin(Path(image)))}
    return [
        row.tobytes()
        for language in languages
        for points in language.catalogue.points(language.catalogue.may_hold(origins))
        for row in points.hashes[[spelling(origin) in origins for origin in points.origins]]
    ]


def _key(request: Sequence[object]) -> str:
    return content_hash(json.dumps(request).encode()).hex()


def _stored(writer: Writer, key: str, plans: Sequence[Plan]) -> str:
    writer.backend.records.put(PLANS, {key: json.dumps(list(map(astuple, plans))).encode()})
    return key


def _plan_pairs(code: str, catalogue: Catalogue, pairs: Iterable[tuple[str, str]]) -> Plan:
    chosen, slots = set(pairs), catalogue.slots
    holders = np.array(sorted({slots[word] for word, _ in chosen if word in slots}), np.int64)
    return _plan(code, catalogue, holders, lambda each: (each.word, each.content_hash) in chosen)


def _plan(code: str, catalogue: Catalogue, slots: Ints, goes: Callable[[Removed], bool]) -> Plan:
    images = [
        image
        for points in catalogue.points(slots)
        for image in map(Removed, points.words, hex_list(points.hashes), points.origins)
    ]
    going = list(filter(goes, images))
    words = {each.word for each in images} - {each.word for each in images if not goes(each)}
    result = Removal(code, len(words), len(going))
    return Plan(result, len(words) == len(catalogue.slots), sorted(words), going)


def _carry_out(
    writer: Writer, request: str, plans: Sequence[Plan], shard: Shard = WHOLE
) -> tuple[Removal, ...]:
    """Every step may be repeated."""
    records = writer.backend.records
    for plan in plans:
        code = plan.result.lang
        if not plan.named:
            keep_translated(records, code, plan.words)
        elif plan.whole and not plan.words:
            hide(records, code, None)
            forget_language(records, code)
        else:
            hide(records, code, plan.words)
        if plan.whole and code in writer.backend.language_codes():
            writer.items.discard_language(code)
            for ledger in ledgers(records, code):
                ledger.drop()
            _forget_pairs(writer.backend, code)
            if catalogue := writer.backend.catalogue(code):
                hashes = (each for part in catalogue.segments for each in hash_list(part.hashes))
                _forget_unused(writer, hashes, but=code)
            with writer.language(code) as changes:
                changes.drop()
        elif plan.images and not plan.whole:
            pairs = [(each.word, bytes.fromhex(each.content_hash)) for each in plan.images]
            with writer.language(code, shard) as changes:
                changes.delete(pairs)
            writer.items.discard(code, plan.images, plan.words)
            release(records, code, pairs)
            _forget_unused(writer, (image for _, image in pairs))
    records.delete(PLANS, [request])
    return tuple(plan.result for plan in plans)


def _forget_pairs(backend: Backend, code: str) -> None:
    """Drop the models and calibrations of every pair that a language is in."""
    for name in backend.documents.names():
        if fnmatchcase(name, pair_model_name("*", code, "*")) or fnmatchcase(
            name, pair_model_name("*", "*", code)
        ):
            backend.documents.delete(name)
    for place, other in product(backend.statistics, backend.language_codes()):
        for name in (calibration_name(code, other), calibration_name(other, code)):
            place.delete(name)


def _forget_unused(writer: Writer, images: Iterable[bytes], but: str | None = None) -> None:
    """Drop the thumbnails and other copies of those images that no word has any more."""
    if writer.pictures.is_empty():
        return
    unused = set(images)
    for code in writer.backend.language_codes():
        if code != but and (catalogue := writer.backend.catalogue(code)):
            unused.difference_update(catalogue.holders(list(unused))[1])
    Prints(writer.backend.records).discard(map(bytes.hex, unused))
    writer.pictures.discard(unused)
