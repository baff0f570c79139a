"""Copying an index into another, whether in a folder or on a server, with no embedding."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from engine.backends.base import Backend
from engine.pack.language import Language
from engine.store.points import hash_list
from engine.store.sentences import Sentences
from engine.store.statuses import ROWS_PER_READ
from engine.write.writer import Writer
from index_config.documents import MANIFEST, MODELS
from index_config.errors import ModelError
from index_config.manifest import vector_space

REVIEW_TOPICS = "review"


@dataclass(frozen=True)
class Copied:
    """Of the source's `images`, the destination lacked `added`."""

    lang: str
    words: int
    images: int
    added: int


def copy(source: Backend, languages: Sequence[Language], writer: Writer) -> tuple[Copied, ...]:
    """The destination keeps all that it has, so this can be run again, or merge two indexes."""
    manifest, destination = source.manifest(), writer.backend
    if writer.manifest:
        ours, theirs = (
            vector_space(each.manifest(), each.documents) for each in (source, destination)
        )
        if (ours, manifest.dimension) != (theirs, writer.manifest.dimension):
            raise ModelError(
                f'{destination.place} holds vectors of "{theirs}" ({writer.manifest.dimension} '
                f'values), which cannot be compared with those of "{ours}" ({manifest.dimension}).'
            )
    for name in source.documents.names():
        if name.startswith(f"{MODELS}/") or (
            not writer.manifest and name != MANIFEST and "/" not in name
        ):
            destination.documents.create(name, source.documents.read(name) or b"")
    writer.establish(manifest)
    for topic in source.records.topics():
        if topic.startswith(REVIEW_TOPICS):
            destination.records.put(
                topic, source.records.scan(topic) | destination.records.scan(topic)
            )
    return tuple(_copy_language(source, language, writer) for language in languages)


def _copy_language(source: Backend, language: Language, writer: Writer) -> Copied:
    code, pack, added = language.code, language.catalogue, 0
    with (
        writer.language(code) as changes,
        closing(Sentences(source.layout.language(code).sentences)) as sentences,
    ):
        for points in pack.counted_points(pack.candidates(), f"Copying {code}", writer.progress):
            new = points[changes.missing(points)]
            writer.pictures.add(source.pictures.read(set(hash_list(new.hashes))))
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
