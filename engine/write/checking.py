"""Proving each part of an index, repairing what can be derived, and naming what cannot."""

import shutil
from collections.abc import Iterator
from contextlib import closing, suppress

from engine.backends.base import Backend
from engine.npz import unbundle
from engine.results.index import Check, Finding
from engine.results.items import Status
from engine.store.statuses import Removed
from engine.write.pending import with_pending
from engine.write.removal import finish_interrupted
from engine.write.side_data import check_databases, check_documents
from engine.write.writer import Writer
from index_config.documents import is_cache
from index_config.errors import DamageError, IndexBusyError, IndexFormatError, PictolexError


def check(writer: Writer, accept_loss: bool, findings: list[Finding]) -> Check:
    """`findings` are those made before the index could be opened."""
    backend = writer.backend
    findings = [*findings, *check_databases(backend, accept_loss)]
    findings += check_documents(writer, accept_loss)
    findings += _languages(writer)
    if all(each.repaired for each in findings) and finish_interrupted(writer):
        findings += [Finding(None, "an interrupted removal was finished", True)]
        findings += _languages(writer)
    _erase_leftovers(backend)
    catalogues = list(filter(None, map(backend.catalogue, backend.language_codes())))
    return Check(
        ok=all(each.repaired for each in findings),
        words=sum(len(each.slots) for each in catalogues),
        images=sum(each.images for each in catalogues),
        findings=tuple(findings),
    )


def _languages(writer: Writer) -> Iterator[Finding]:
    for code in writer.backend.language_codes():
        try:
            yield from writer.language(code).check()
        except IndexBusyError:
            raise
        except PictolexError as error:
            cause = error.fault if isinstance(error, DamageError) else str(error).rstrip(".")
            yield Finding(code, f"it could not be checked: {cause}", False)
            continue
        # Damage to the statuses has been reported already.
        with suppress(DamageError):
            yield from _drop_pending(writer, code)


def _drop_pending(writer: Writer, code: str) -> Iterator[Finding]:
    items = with_pending(writer.items.each(code), writer.backend.catalogue(code))
    never = [
        Removed(each.word, each.content_hash, each.origin)
        for each in items
        if each.status == Status.PENDING
    ]
    if never:
        writer.items.discard(code, never, ())
        problem = "statuses of images that are not in the index were dropped: ingest them again"
        yield Finding(code, f"{len(never):,} {problem}", True)


def _erase_leftovers(backend: Backend) -> None:
    """Whatever may still hold something of a removed image."""
    layout = backend.layout
    shutil.rmtree(layout.trash, ignore_errors=True)
    # What a killed process was writing aside.
    for pattern in (f".{layout.pictures.name}.*", f".{layout.items.name}.*", "languages/*/.*"):
        for scratch in layout.root.glob(f"{pattern}.tmp"):
            scratch.unlink(missing_ok=True)
    catalogues = filter(None, map(backend.catalogue, backend.language_codes()))
    contents = {each.content for each in catalogues}
    for place in backend.statistics:
        for name in filter(is_cache, place.names()):
            stamps = []
            with suppress(IndexFormatError):
                stamps = str(unbundle(place.read(name), name)[0].get("stamp")).split()
            if sum(each in contents for each in stamps) < 2:
                place.delete(name)
    for database in backend.databases():
        with closing(database), suppress(DamageError):
            database.compact()
