"""Copying an index into another, whether in a folder or on a server, with no embedding."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from engine.backends.base import Backend
from engine.concreteness.trained import TrainedRater
from engine.npz import unbundle
from engine.pack.language import Language
from engine.store.points import hash_list, is_unit
from engine.store.sentences import Sentences
from engine.store.statuses import ROWS_PER_READ
from engine.write.entries import merge_entries
from engine.write.pruned import pruned_pictures
from engine.write.side_data import sound_document
from engine.write.topics import copy_records, garbled_records
from engine.write.word_lists import merge_word_lists
from engine.write.writer import Writer
from index_config.documents import (
    CONCRETENESS_MODEL,
    MANIFEST,
    MODELS,
    is_cache,
    word_list_language,
)
from index_config.errors import DamageError


@dataclass(frozen=True)
class Copied:
    """Of the source's `images`, the destination lacked `added`, and had `pruned` others, which stay
    out. It keeps `others` that the source does not have.

    `models_kept` names the models that serve this language, of which the destination had its own.
    """

    lang: str
    words: int
    images: int
    added: int
    models_kept: tuple[str, ...] = ()
    pruned: int = 0
    others: int = 0


def copy(source: Backend, languages: Sequence[Language], writer: Writer) -> tuple[Copied, ...]:
    """The destination keeps all that it has, so this can be run again, or merge two indexes."""
    writer.check_copy(source)
    names = [name for name in source.documents.names() if name != MANIFEST and not is_cache(name)]
    documents = {name: sound_document(source.documents, name) for name in names}
    _verify(source, languages)
    kept, records = _copy_documents(source, documents, writer), writer.backend.records
    copied = tuple(
        replace(
            _copy_language(source, language, writer),
            models_kept=tuple(
                name
                for name in kept
                if name == CONCRETENESS_MODEL or name.split(".")[-3] == language.code
            ),
        )
        for language in languages
    )
    # Last, or a copy that is resumed would take pictures that are only judged bad for pruned ones.
    merge_entries(source.records, records)
    copy_records(source.records, records)
    return copied


def _verify(source: Backend, languages: Sequence[Language]) -> None:
    """Before anything is written, so that a damaged index leaves no half of a copy."""
    for language in languages:
        language.catalogue.verify()
    for database in source.databases():
        with closing(database):
            database.verify()
    if garbled_records(source.records):
        raise DamageError("A stored review, entry or other record is damaged")


def _copy_documents(source: Backend, documents: Mapping[str, bytes], writer: Writer) -> list[str]:
    """Returns the trained models of which the destination has other versions."""
    manifest, destination = source.manifest(), writer.backend.documents
    is_new, kept = writer.manifest is None, []
    for name, data in documents.items():
        if code := word_list_language(name):
            merge_word_lists(destination, code, data)
        elif name == CONCRETENESS_MODEL and writer.manifest:
            if writer.manifest.concreteness != TrainedRater.source:
                writer.adopt(TrainedRater.from_bytes(data, unbundle(data, name)[0]["language"]))
            elif destination.read(name) != data:
                kept.append(name)
        elif (is_new or name.startswith(f"{MODELS}/")) and destination.create(name, data) != data:
            kept.append(name)
    writer.establish(manifest)
    return kept


def _copy_language(source: Backend, language: Language, writer: Writer) -> Copied:
    code, pack, added = language.code, language.catalogue, 0
    pruned, left_out = pruned_pictures(writer, code), 0
    with (
        writer.language(code) as changes,
        closing(Sentences(source.layout.language(code).sentences)) as sentences,
    ):
        for given in pack.counted_points(pack.candidates(), f"Copying {code}", writer.progress):
            # Earlier releases could pack damaged vectors, with checksums that match.
            if not is_unit(given.vectors).all():
                raise DamageError(f"The pack of {code} holds damaged vectors")
            pairs = zip(given.words, hash_list(given.hashes), strict=True)
            points = given[np.array([pair not in pruned for pair in pairs], bool)]
            left_out += len(given) - len(points)
            new = points[changes.missing(points)]
            writer.pictures.add(source.pictures.read(set(hash_list(points.hashes))))
            changes.add(new)
            added += len(new)
        for rows in sentences.pages():
            changes.add_sentences([row for row in rows if row[:2] not in pruned])
        items = (
            each
            for each in source.items.everything(code)
            if (each.word, bytes.fromhex(each.content_hash)) not in pruned
        )
        while some := list(islice(items, ROWS_PER_READ)):
            writer.items.record(code, some)
        for search in source.items.searches(code):
            writer.items.record_search(code, *search)
    there = writer.backend.catalogue(code)
    others = (there.images if there else 0) - (pack.images - left_out)
    return Copied(code, len(pack.slots), pack.images, added, pruned=left_out, others=others)
