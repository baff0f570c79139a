"""An index in a folder: Qdrant Edge, a pack for each language, and one writer at a time."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from engine.backends.base import Backend
from engine.backends.folder.edge_reader import EdgeReader
from engine.backends.folder.lock import locked
from engine.backends.folder.repair import Witnesses
from engine.backends.folder.writer import FolderLanguageWriter, has_lost_its_pack, receipt_name
from engine.backends.journal import FileJournal
from engine.concreteness import Rater
from engine.pack.catalogue import Catalogue
from engine.pack.pack import CURRENT, current_listing, open_pack
from engine.progress import Progress
from engine.results.index import Finding
from engine.store.pictures import FilePictures
from engine.store.records import FileRecords
from engine.store.sqlite import Database
from engine.store.statuses import Items
from index_config.documents import (
    CONCRETENESS_MODEL,
    MANIFEST,
    MODELS,
    PROMPTS,
    FolderDocuments,
    is_cache,
)
from index_config.errors import DamageError, IndexFormatError, InputError, MissingIndexError
from index_config.layout import Layout, enclosing_index
from index_config.manifest import Manifest
from index_config.receipts import RECEIPTS, Receipts
from index_config.shard import Shard

ITEMS_SAMPLED = 100
_PACKS = f"*/pack/{CURRENT}"


class FolderBackend(Backend):
    documents: FolderDocuments
    records: FileRecords
    pictures: FilePictures

    def __init__(self, root: Path, long_lived: bool = False) -> None:
        self.place, self.layout, self._long_lived = str(root), Layout(root), long_lived
        self.documents, self._receipts = FolderDocuments(root), Receipts(root)
        self.statistics = [self.documents]
        self.records = FileRecords(self.layout.records)
        self.pictures, self.items = FilePictures(self.layout.pictures), Items(self.layout.items)

    def manifest(self) -> Manifest:
        try:
            return super().manifest()
        except MissingIndexError:
            if not any(self.layout.languages.glob(_PACKS)):
                raise
            raise IndexFormatError(
                f"{self.layout.manifest} is missing, and the index has no spare copy of it. "
                "Restore it from a backup, or from another index of the same model."
            ) from None

    def language_codes(self) -> list[str]:
        folders = filter(Path.is_dir, self.layout.languages.glob("[a-z]*"))
        receipts = self._receipts.folder.glob(receipt_name(self.layout, "[a-z]*"))
        return sorted({each.name for each in (*folders, *receipts)})

    def is_unfinished(self, code: str) -> bool:
        return self.layout.language(code).journal.exists()

    def has_lost_its_pack(self, code: str) -> bool:
        return has_lost_its_pack(self.layout, code)

    def catalogue(self, code: str, held: Catalogue | None = None) -> Catalogue | None:
        folder = self.layout.language(code).pack
        return held if held and held.published == current_listing(folder) else open_pack(folder)

    def pack(self, code: str, catalogue: Catalogue, progress: Progress) -> Catalogue:
        return catalogue

    def searchable(self, code: str, dimension: int) -> EdgeReader:
        return EdgeReader(self.layout.language(code), dimension, self._long_lived)

    @contextmanager
    def write_lock(self) -> Iterator[None]:
        """If no index comes of it, no trace is left."""
        layout, made_folder = self.layout, not self.layout.root.exists()
        if self.documents.version(MANIFEST) or any(layout.languages.glob(_PACKS)):
            self.manifest()
        elif outer := enclosing_index(layout.root.resolve()):
            raise InputError(
                f"{layout.root} lies inside the index at {outer}: name a place outside."
            )
        elif not made_folder:
            self._require_unused()
        layout.root.mkdir(parents=True, exist_ok=True)
        with locked(layout):
            try:
                if layout.manifest.exists():
                    self._issue_receipts()
                yield
            finally:
                if not layout.manifest.exists():
                    self._leave_no_trace(made_folder)

    def journal(self, code: str) -> FileJournal:
        return FileJournal(self.layout.language(code).journal)

    def language_writer(
        self, code: str, dimension: int, rater: Rater, progress: Progress, shard: Shard
    ) -> FolderLanguageWriter:
        witnesses = Witnesses(self.pictures, self.items)
        return FolderLanguageWriter(self.layout, code, dimension, rater, progress, witnesses)

    def databases(self) -> list[Database]:
        return [self.records, self.pictures, *super().databases()]

    def prepare_check(self) -> list[Finding]:
        try:
            self.manifest()
        except DamageError as error:
            if (spare := self.documents.spare_manifest()) is None:
                raise
            with locked(self.layout):
                self.documents.write(MANIFEST, spare)
            return [Finding(None, f"{error.fault}, and was restored from its spare copy", True)]
        return []

    def _issue_receipts(self) -> None:
        """For files that have none: those of format 1, and those whose receipts were lost."""
        layout = self.layout
        names = [name for name in self.documents.names() if not is_cache(name)]
        if self.manifest().format_version == 1:
            names += self._implied_files()
        if not self.documents.spare_manifest():
            self._receipts.issue(MANIFEST, layout.manifest.read_bytes())
        names += [receipt_name(layout, path.parts[-3]) for path in layout.languages.glob(_PACKS)]
        files = [layout.records, layout.pictures, layout.items]
        files += [layout.language(code).sentences for code in self.language_codes()]
        owed = [(self._receipts, name) for name in names]
        owed += [(Receipts(file.parent), file.name) for file in files if file.exists()]
        for receipts, name in owed:
            if receipts.read(name) is None:
                receipts.issue(name)

    def _implied_files(self) -> list[str]:
        """An ingest of pictures writes both their thumbnails and their statuses."""
        if self.layout.pictures.exists():
            return [self.layout.items.name]
        with suppress(DamageError):
            for code in self.language_codes():
                first = islice(self.items.each(code), ITEMS_SAMPLED)
                if any(each.content_hash and os.path.isfile(each.origin) for each in first):  # noqa: PTH113
                    return [self.layout.pictures.name]
        return []

    def _leave_no_trace(self, made_folder: bool) -> None:
        layout = self.layout
        self.items.close()
        with suppress(OSError):
            shutil.rmtree(self._receipts.folder, ignore_errors=True)
            for file in (layout.items, layout.lock_holder, layout.write_lock):
                file.unlink(missing_ok=True)
            if made_folder:
                layout.root.rmdir()

    def _require_unused(self) -> None:
        root, items = self.layout.root, self.layout.items.name
        early = {PROMPTS, CONCRETENESS_MODEL, MODELS, RECEIPTS, items, f"{items}-journal"}
        early.add(self.layout.write_lock.name)
        if not root.is_dir() or any(
            entry.name not in early and not entry.name.startswith(".") for entry in root.iterdir()
        ):
            raise InputError(f"{root} is neither an index nor an empty folder. Name another index.")
