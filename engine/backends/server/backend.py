"""An index on a Qdrant server. This machine keeps only statuses, sentences and caches."""

import shutil
import threading
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial

import numpy as np
from filelock import FileLock

from engine.backends.base import Backend
from engine.backends.server.catalogue import RemoteCatalogue
from engine.backends.server.collection import ServerCollection
from engine.backends.server.connection import Connection
from engine.backends.server.documents import ServerDocuments
from engine.backends.server.items import ServerItems
from engine.backends.server.records import VALUES_PER_READ, ServerRecords
from engine.backends.server.writer import (
    LANGUAGES,
    ServerJournal,
    ServerLanguageWriter,
    has_lost_images,
    pending_topic,
    words_topic,
)
from engine.concreteness import Rater
from engine.pack.catalogue import Catalogue
from engine.pack.pack import Pack, open_pack
from engine.pack.publish import compact, publish
from engine.progress import Progress
from engine.results.index import Finding
from engine.store.pictures import RecordedPictures
from engine.store.records import FileRecords, version_of
from index_config.documents import FolderDocuments
from index_config.errors import DamageError, StoreError
from index_config.layout import Layout
from index_config.place import ServerPlace
from index_config.shard import WHOLE, Shard


class ServerBackend(Backend):
    records: ServerRecords
    may_be_unreachable = True

    def __init__(self, place: ServerPlace) -> None:
        self.place, self.layout = str(place), Layout(place.cache())
        self._connection = Connection(place)
        self.records = ServerRecords(self._connection)
        self.documents = ServerDocuments(self.records)
        # The second serves a client whose key is read-only.
        self.statistics = [self.documents, FolderDocuments(self.layout.root)]
        self.pictures = RecordedPictures(self.records)
        self.items = ServerItems(self.layout.items, self.records)
        self._mirror, self._mirroring = FileRecords(self.layout.records), threading.Lock()

    def language_codes(self) -> list[str]:
        return sorted(self.records.versions(LANGUAGES))

    def is_unfinished(self, code: str) -> bool:
        return self.records.has_any(pending_topic(code))

    def catalogue(self, code: str, held: Catalogue | None = None) -> Catalogue | None:
        published = self.records.get(LANGUAGES, [code]).get(code)
        if not published:
            return None
        if held and held.published == published:
            return held
        if not (records := self._mirrored(words_topic(code))):
            return None
        self.layout.language(code).root.mkdir(parents=True, exist_ok=True)
        collection = self.searchable(code, self.manifest().dimension)
        return RemoteCatalogue(records, collection, published)

    def pack(self, code: str, catalogue: Catalogue, progress: Progress) -> Pack:
        """Only the words that differ from the cached pack's are downloaded."""
        folder = self.layout.language(code).pack
        with FileLock(folder.with_suffix(".lock")):
            pack = open_pack(folder)
            ours, theirs = (
                {word: side.fingerprint(slot) for word, slot in side.slots.items()} if side else {}
                for side in (pack, catalogue)
            )
            if changed := {word for word, _ in ours.items() ^ theirs.items()}:
                slots = np.array(sorted(catalogue.slots[word] for word in changed & theirs.keys()))
                fresh = catalogue.counted_points(slots.astype(np.int64), "Downloading", progress)
                shrinks = pack and has_lost_images(pack, catalogue)
                pack = open_pack(folder) if publish(folder, pack, changed, fresh) else None
                if pack and shrinks and not pack.live.all():
                    compact(folder, pack)
                    pack = open_pack(folder)
        if pack is None:
            raise StoreError(f"The server has lost the images of {code}: run `engine check`.")
        pack.content = catalogue.content
        return pack

    def searchable(self, code: str, dimension: int) -> ServerCollection:
        return ServerCollection(self._connection, code, dimension)

    def write_lock(self) -> AbstractContextManager[object]:
        """Any number of workers may write."""
        return nullcontext()

    def journal(self, code: str) -> ServerJournal:
        return ServerJournal(self.records, code, WHOLE)

    def language_writer(
        self, code: str, dimension: int, rater: Rater, progress: Progress, shard: Shard
    ) -> ServerLanguageWriter:
        paths, collection = self.layout.language(code), self.searchable(code, dimension)
        published = partial(self.catalogue, code)
        return ServerLanguageWriter(
            paths, self.records, collection, rater, progress, shard, published
        )

    def prepare_check(self) -> list[Finding]:
        """Forget the languages that another machine has removed."""
        self.manifest()
        codes = self.language_codes()
        for folder in self.layout.languages.glob("*"):
            if folder.name not in codes:
                shutil.rmtree(folder)
        with self._mirroring, suppress(DamageError):
            for topic in set(self._mirror.topics()) - set(map(words_topic, codes)):
                self._mirror.delete(topic, self._mirror.scan(topic))
        with suppress(DamageError):
            self._mirror.compact()
        return []

    def close(self) -> None:
        super().close()
        self._mirror.close()
        self._connection.close()

    def _mirrored(self, topic: str) -> dict[str, bytes]:
        """A topic's records. Those that this machine has seen are not downloaded again."""
        with self._mirroring:
            try:
                self._mirror.verify()
            except DamageError:
                self._mirror.salvage()
            held, versions = self._mirror.scan(topic), self.records.versions(topic)
            self._mirror.delete(topic, held.keys() - versions.keys())
            current = {
                key: each for key, each in held.items() if version_of(each) == versions.get(key)
            }
            stale = sorted(versions.keys() - current.keys())
            for start in range(0, len(stale), VALUES_PER_READ):
                fetched = self.records.get(topic, stale[start : start + VALUES_PER_READ])
                self._mirror.put(topic, fetched)
                current |= fetched
            return current
