"""Checking what an index holds beside its images. Most of it has no second copy."""

from collections.abc import Iterator
from contextlib import closing, suppress

from engine.backends.base import Backend
from engine.concreteness import PromptRater
from engine.concreteness.trained import TrainedRater
from engine.embed.stored import stored_array
from engine.npz import unbundle
from engine.results.index import Finding
from engine.write.topics import garbled_records, touch_all
from engine.write.writer import Writer
from index_config.documents import (
    CONCRETENESS_MODEL,
    MANIFEST,
    PROMPTS,
    Documents,
    is_cache,
    word_list_language,
)
from index_config.errors import DamageError, IndexFormatError, ModelError

_CHOICE = "restore it from a backup, or check again with `accept_loss`"


def check_databases(backend: Backend, accept_loss: bool) -> Iterator[Finding]:
    for database in backend.databases():
        with closing(database):
            try:
                database.verify()
            except DamageError as error:
                problem = f"{error.fault} (it held {database.contents})"
                if accept_loss:
                    rows = database.salvage()
                    yield Finding(None, f"{problem}: {rows:,} rows could be kept", True)
                else:
                    yield Finding(None, f"{problem}: {_CHOICE}", False)
    with suppress(DamageError):
        if garbled := garbled_records(backend.records):
            count = sum(map(len, garbled.values()))
            problem = f"{count:,} of the index's reviews, entries and other records are damaged"
            for topic, keys in garbled.items() if accept_loss else ():
                backend.records.delete(topic, keys)
            outcome = "they were dropped" if accept_loss else _CHOICE
            yield Finding(None, f"{problem}: {outcome}", accept_loss)
        if accept_loss:
            touch_all(backend.records)


def check_documents(writer: Writer, accept_loss: bool) -> Iterator[Finding]:
    documents, manifest = writer.backend.documents, writer.backend.manifest()
    needed = {PromptRater.source: PROMPTS, TrainedRater.source: CONCRETENESS_MODEL}
    names = {*documents.names(), needed.get(manifest.concreteness, MANIFEST)}
    # The prompts come first, since they take over from a lost concreteness model.
    for name in sorted(names - {MANIFEST}, key=lambda name: (name != PROMPTS, name)):
        if is_cache(name):
            continue
        try:
            sound_document(documents, name)
        except DamageError as error:
            yield _mend(writer, name, error.fault, accept_loss)


def sound_document(documents: Documents, name: str) -> bytes:
    data = documents.read(name) or b""
    if name.endswith(".npy"):
        stored_array(documents, name)
    elif name.endswith(".npz"):
        try:
            unbundle(data, name)
        except IndexFormatError:
            raise DamageError(f"The index's {name} is missing or damaged") from None
    return data


def _mend(writer: Writer, name: str, fault: str, accept_loss: bool) -> Finding:
    if name == PROMPTS:
        try:
            return Finding(None, f"{PROMPTS} was missing or damaged", writer.remake_prompts())
        except ModelError as error:
            return Finding(None, f"{fault}, and cannot be remade: {str(error).rstrip('.')}", False)
    trained = name.endswith(".npz")
    if not accept_loss:
        remedy = "train it again, " if trained and not word_list_language(name) else ""
        return Finding(None, f"{fault}: {remedy}{_CHOICE}", False)
    if name == CONCRETENESS_MODEL:
        writer.forget_trained()
        return Finding(None, f"{fault}: the words were rated again without it", True)
    writer.backend.documents.delete(name)
    outcome = "it was dropped" if trained else "it was dropped, so no new picture can be embedded"
    outcome += ", so ingest its lists of words again" if word_list_language(name) else ""
    return Finding(None, f"{fault}: {outcome}", True)
