"""Copying an index into another, whether in a folder or on a server, with no embedding."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice

from engine.backends.base import Backend
from engine.concreteness.trained import TrainedRater
from engine.npz import unbundle
from engine.pack.language import Language
from engine.store.points import hash_list, is_unit
from engine.store.sentences import Sentences
from engine.store.statuses import ROWS_PER_READ
from engine.write.entries import merge_entries
from engine.write.side_data import garbled_records, sound_document
from engine.write.topics import copy_records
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
    """Of the source's `images`, the destination lacked `added`.

    `models_kept` names the models that serve this language, of which the destination had its own.
    """

    lang: str
    words: int
    images: int
    added: int
    models_kept: tuple[str, ...] = ()


def copy(source: Backend, languages: Sequence[Language], writer: Writer) -> tuple[Copied, ...]:
    """The destination keeps all that it has, so this can be run again, or merge two indexes."""
    writer.check_copy(source)
    names = [name for name in source.documents.names() if name != MANIFEST and not is_cache(name)]
    documents = {name: sound_document(source.documents, name) for name in names}
    _verify(source, languages)
    kept, records = _copy_documents(source, documents, writer), writer.backend.records
    merge_entries(source.records, records)
    copy_records(source.records, records)
    return tuple(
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


def _verify(source: Backend, languages: Sequence[Language]) -> None:
    """Before anything is written, so that a damaged index leaves no half of a copy."""
    for language in languages:
        language.catalogue.verify()
    for database in source.databases():
        with closing(database):
            database.verify()
    if garbled_records(source.records):
        raise DamageError("A stored review or entry is damaged")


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
    with (
        writer.language(code) as changes,
        closing(Sentences(source.layout.language(code).sentences)) as sentences,
    ):
        for points in pack.counted_points(pack.candidates(), f"Copying {code}", writer.progress):
            # Earlier releases could pack damaged vectors, with checksums that match.
            if not is_unit(points.vectors).all():
                raise DamageError(f"The pack of {code} holds damaged vectors")
            new = points[changes.missing(points)]
            writer.pictures.add(source.pictures.read(set(hash_list(points.hashes))))
            changes.add(new)
            added += len(new)
        for rows in sentences.pages():
            changes.add_sentences(rows)
        items = source.items.everything(code)
        while some := list(islice(items, ROWS_PER_READ)):
            writer.items.record(code, some)
        for search in source.items.searches(code):
            writer.items.record_search(code, *search)
    return Copied(code, len(pack.slots), pack.images, added)
