"""An index in a folder: Qdrant Edge, a pack for each language, and one writer at a time."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from engine.backends.base import Backend
from engine.backends.folder.edge_process import EdgeProcess
from engine.backends.folder.edge_reader import EdgeReader
from engine.backends.folder.lock import locked
from engine.backends.folder.writer import FolderLanguageWriter
from engine.backends.journal import FileJournal
from engine.concreteness import Rater
from engine.pack.catalogue import Catalogue
from engine.pack.pack import Pack, open_pack
from engine.progress import Progress
from engine.store.pictures import FilePictures
from engine.store.records import FileRecords
from engine.store.statuses import Items
from index_config.documents import CONCRETENESS_MODEL, MODELS, PROMPTS, FolderDocuments
from index_config.errors import IndexFormatError, InputError, StoreError
from index_config.layout import Layout
from index_config.shard import Shard


class FolderBackend(Backend):
    def __init__(self, root: Path, long_lived: bool = False) -> None:
        self.place, self.layout, self._long_lived = str(root), Layout(root), long_lived
        self.documents = FolderDocuments(root)
        self.statistics = [self.documents]
        self.records = FileRecords(self.layout.records)
        self.pictures, self.items = FilePictures(self.layout.pictures), Items(self.layout.items)

    def language_codes(self) -> list[str]:
        folders = self.layout.languages.glob("[a-z]*")
        return sorted(folder.name for folder in folders if folder.is_dir())

    def is_unfinished(self, code: str) -> bool:
        return self.layout.language(code).journal.exists()

    def catalogue(self, code: str, held: Catalogue | None = None) -> Pack | None:
        return open_pack(self.layout.language(code).pack, held if isinstance(held, Pack) else None)

    def pack(self, code: str, catalogue: Catalogue, progress: Progress) -> Pack:
        assert isinstance(catalogue, Pack)
        return catalogue

    def searchable(self, code: str, dimension: int) -> EdgeReader:
        return EdgeReader(self.layout.language(code), dimension, self._long_lived)

    @contextmanager
    def write_lock(self) -> Iterator[None]:
        """If no index comes of it, no trace is left."""
        layout, made_folder = self.layout, not self.layout.root.exists()
        if layout.manifest.exists():
            self.manifest()
        elif not made_folder:
            self._require_unused()
        layout.root.mkdir(parents=True, exist_ok=True)
        with locked(layout):
            try:
                yield
            finally:
                if not layout.manifest.exists():
                    self.items.close()
                    with suppress(OSError):
                        for file in (layout.items, layout.lock_holder, layout.write_lock):
                            file.unlink(missing_ok=True)
                        if made_folder:
                            layout.root.rmdir()

    def journal(self, code: str) -> FileJournal:
        return FileJournal(self.layout.language(code).journal)

    def language_writer(
        self, code: str, dimension: int, rater: Rater, progress: Progress, shard: Shard
    ) -> FolderLanguageWriter:
        return FolderLanguageWriter(self.layout, code, dimension, rater, progress)

    def mend_files(self, code: str, progress: Progress) -> list[str]:
        paths, pack = self.layout.language(code), self.catalogue(code)
        if pack is None:
            return []
        # Readers let go of the collection once there is a journal.
        self.journal(code)
        fault = "the Qdrant collection was missing"
        if paths.collection.exists():
            collection = EdgeProcess(paths.collection, pack.dimension)
            try:
                collection.close()
                return []
            except StoreError as error:
                fault = f"the Qdrant collection would not open ({str(error).rstrip('.')})"
        if not pack.is_intact():
            raise IndexFormatError(f"{fault}, and the pack is damaged too: ingest it again")
        _restore(pack, paths.collection, progress)
        return [f"{fault}, and was restored from the pack"]

    def _require_unused(self) -> None:
        root, items = self.layout.root, self.layout.items.name
        early = {PROMPTS, CONCRETENESS_MODEL, MODELS, items, f"{items}-journal"}
        early.add(self.layout.write_lock.name)
        if not root.is_dir() or any(
            entry.name not in early and not entry.name.startswith(".") for entry in root.iterdir()
        ):
            raise InputError(f"{root} is neither an index nor an empty folder. Name another index.")


def _restore(pack: Pack, path: Path, progress: Progress) -> None:
    """Aside, so that an interruption cannot leave half a collection to be taken for the record."""
    scratch = path.with_name("restored")
    shutil.rmtree(scratch, ignore_errors=True)
    collection = EdgeProcess(scratch, pack.dimension)
    try:
        for points in pack.counted_points(pack.candidates(), "Restoring Qdrant", progress):
            collection.upsert(points)
        collection.close()
    finally:
        collection.abandon()
    if path.exists():
        shutil.rmtree(damaged := path.with_name("damaged"), ignore_errors=True)
        path.rename(damaged)
        shutil.rmtree(damaged)
    scratch.rename(path)
