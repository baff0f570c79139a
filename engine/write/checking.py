"""Comparing Qdrant, what is published and the side data, and repairing what can be derived."""

import shutil
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO
from itertools import pairwise

import numpy as np

from engine.arrays import Ints
from engine.backends.language_writer import LanguageWriter
from engine.concreteness import PromptRater
from engine.pack.catalogue import Catalogue
from engine.pack.listing import Listing
from engine.pack.pack import Pack
from engine.results.items import Status
from engine.store.points import Points, hash_list
from engine.store.sentences import Sentences
from engine.store.sqlite import Database
from engine.store.statuses import Removed
from engine.write.pending import with_pending
from engine.write.removal import finish_interrupted
from engine.write.writer import Writer
from index_config.documents import PROMPTS
from index_config.errors import IndexBusyError, PictolexError

# Another CPU can round a rating the other way.
RATING_TOLERANCE = 0.011
_LOST = "images that were published are gone from Qdrant: ingest them again"


@dataclass(frozen=True)
class Finding:
    """`lang` is None for the index as a whole."""

    lang: str | None
    problem: str
    repaired: bool


@dataclass(frozen=True)
class Check:
    """`ok` means that nothing is wrong any more. The counts are those after any repair."""

    ok: bool
    words: int
    images: int
    findings: tuple[Finding, ...]


def check(writer: Writer) -> Check:
    backend, findings = writer.backend, list(_side_data(writer))
    for code in backend.language_codes():
        try:
            findings.extend(_language(writer, code))
        except IndexBusyError:
            raise
        except PictolexError as error:
            findings.append(Finding(code, str(error).rstrip("."), False))
    if all(each.repaired for each in findings) and finish_interrupted(writer):
        findings.append(Finding(None, "an interrupted removal was finished", True))
    catalogues = list(filter(None, map(backend.catalogue, backend.language_codes())))
    return Check(
        ok=all(each.repaired for each in findings),
        words=sum(len(each.slots) for each in catalogues),
        images=sum(each.images for each in catalogues),
        findings=tuple(findings),
    )


def _side_data(writer: Writer) -> Iterator[Finding]:
    backend, layout = writer.backend, writer.backend.layout
    sentences = [Sentences(layout.language(code).sentences) for code in backend.language_codes()]
    for store in (backend.pictures, backend.items, backend.records, *sentences):
        if isinstance(store, Database):
            if fault := store.fault():
                yield Finding(None, f"{fault}: restore it, or delete it and lose its rows", False)
            store.close()
    for name in backend.documents.names():
        if name.endswith(".npz") and not _is_sound_archive(backend.documents.read(name) or b""):
            yield Finding(None, f"{name} is damaged: train it again", False)
    if backend.manifest().concreteness == PromptRater.source and writer.prompts() is None:
        remade = writer.store_prompts(writer.load_model(backend.manifest().model))
        yield Finding(None, f"{PROMPTS} was missing or damaged", remade)
    shutil.rmtree(layout.trash, ignore_errors=True)


def _is_sound_archive(data: bytes) -> bool:
    try:
        return zipfile.ZipFile(BytesIO(data)).testzip() is None
    except (zipfile.BadZipFile, EOFError, ValueError):
        return False


def _language(writer: Writer, code: str) -> Iterator[Finding]:
    backend, catalogue = writer.backend, writer.backend.catalogue(code)
    problems = ["an interrupted write was finished"] * backend.is_unfinished(code)
    problems += backend.mend_files(code, writer.progress)
    counts: Counter[str] = Counter()
    with writer.language(code) as changes:
        if isinstance(catalogue, Pack) and not catalogue.is_intact():
            problems.append("the pack was damaged, and was rebuilt from Qdrant")
            changes.distrust()
        else:
            counts = _compare(changes, catalogue)
    if catalogue := backend.catalogue(code):
        never = [] if backend.items.fault() else _never_stored(writer, code, catalogue)
        counts["statuses of images that never arrived were dropped: ingest them again"] = len(never)
        if never:
            backend.items.discard(code, never, ())
    yield from (Finding(code, problem, True) for problem in problems)
    for problem, count in (+counts).items():
        yield Finding(code, f"{count:,} {problem}", problem != _LOST)


def _never_stored(writer: Writer, code: str, catalogue: Catalogue) -> list[Removed]:
    items = with_pending(writer.items.each(code), catalogue)
    return [
        Removed(each.word, each.content_hash, each.origin)
        for each in items
        if each.status == Status.PENDING
    ]


def _compare(changes: LanguageWriter, catalogue: Catalogue | None) -> Counter[str]:
    """Note each word that differs, so that leaving `changes` publishes it from Qdrant."""
    counts: Counter[str] = Counter()
    slots = catalogue.slots if catalogue else {}
    words = sorted({*changes.collection.words(), *slots} - changes.journal.words)
    for some, stored, offsets in changes.stored(words, "Checking words"):
        differing = _misrated(changes, stored, offsets)
        rows = {stored.words[start]: slice(start, stop) for start, stop in pairwise(offsets)}
        for word in () if _packed_alike(catalogue, some, stored) else some:
            own, slot = stored[rows.get(word, slice(0))], slots.get(word)
            if catalogue is None or slot is None:
                differing |= {word} if len(own) else set()
            elif lost := set(hash_list(catalogue.hashes(slot))) - set(hash_list(own.hashes)):
                counts[_recover(changes, catalogue, slot, lost)] += len(lost)
                # Only once Qdrant has answered for them, or an interruption would lose them.
                changes.collection.has(own.ids)
                changes.journal.note([word])
            elif not _agrees(catalogue, slot, own):
                differing.add(word)
        changes.journal.note(differing)
        counts["words were missing or out of date, and were published from Qdrant"] += len(
            differing
        )
    return counts


def _misrated(changes: LanguageWriter, stored: Points, offsets: Ints) -> set[str]:
    if not len(stored):
        return set()
    errors = np.abs(changes.rated(stored, offsets).concreteness - stored.concreteness)
    return set(stored.words[~(errors <= RATING_TOLERANCE)])


def _recover(changes: LanguageWriter, catalogue: Catalogue, slot: int, lost: set[bytes]) -> str:
    """Nothing but damage takes a point out of a folder's Qdrant, so its last copy is put back."""
    if not isinstance(catalogue, Pack):
        return _LOST
    (points,) = catalogue.points(np.array([slot]))
    changes.collection.upsert(points[np.array([each in lost for each in hash_list(points.hashes)])])
    return "images were gone from Qdrant, and were restored from the pack"


def _packed_alike(catalogue: Catalogue | None, words: Sequence[str], stored: Points) -> bool:
    if not isinstance(catalogue, Pack) or not all(word in catalogue.slots for word in words):
        return False
    packed = catalogue.points(np.array([catalogue.slots[word] for word in words]))
    return Points.join(list(packed)).by_word()[0].same_as(stored)


def _agrees(catalogue: Catalogue, slot: int, stored: Points) -> bool:
    if isinstance(catalogue, Pack):
        return _packed_alike(catalogue, [catalogue.words[slot]], stored)
    return Listing.of(stored).fingerprint(0) == catalogue.fingerprint(slot)
