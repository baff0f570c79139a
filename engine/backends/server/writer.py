"""Publishing a language on a server: a record for each word, and then a new token for them all."""

import secrets
import shutil
from collections.abc import Iterable

from engine.backends.language_writer import LanguageWriter
from engine.backends.server.collection import ServerCollection
from engine.backends.server.records import ServerRecords
from engine.concreteness import Rater
from engine.pack.listing import Listing
from engine.progress import Progress
from index_config.layout import LanguageLayout
from index_config.shard import Shard

LANGUAGES = "language"


def words_topic(language: str) -> str:
    return f"words {language}"


def pending_topic(language: str) -> str:
    return f"pending {language}"


class ServerJournal:
    """It takes over the notes that it finds for its shard, since their worker may have died.

    That worker may also be alive, so each note has a key of its own, and words are noted anew for
    each batch: clearing the notes that were taken over then leaves the later ones standing.
    """

    def __init__(self, records: ServerRecords, language: str, shard: Shard) -> None:
        self._records, self._topic = records, pending_topic(language)
        notes = {key: key.partition(" ")[2] for key in records.versions(self._topic)}
        self._keys = [key for key, word in notes.items() if word in shard]
        self.words = {notes[key] for key in self._keys}

    def note(self, words: Iterable[str]) -> None:
        token, distinct = secrets.token_hex(8), set(words)
        keys = [f"{token} {word}" for word in distinct]
        self._records.put(self._topic, dict.fromkeys(keys, b""))
        self._keys += keys
        self.words |= distinct

    def clear(self) -> None:
        self._records.delete(self._topic, self._keys)


class ServerLanguageWriter(LanguageWriter):
    collection: ServerCollection

    def __init__(
        self,
        paths: LanguageLayout,
        records: ServerRecords,
        collection: ServerCollection,
        rater: Rater,
        progress: Progress,
        shard: Shard,
    ) -> None:
        self._records, self._code = records, paths.root.name
        # Someone else's collection is refused before any trace is left.
        collection.exists()
        records.put(LANGUAGES, {self._code: b""}, replace=False)
        collection.ensure()
        journal = ServerJournal(records, self._code, shard)
        super().__init__(paths, journal, collection, rater, progress)

    def _commit(self) -> None:
        records, topic = self._records, words_topic(self._code)
        if not self._dropped and self.journal.words:
            gone = set(self.journal.words)
            for points in self._read_back(sorted(gone)):
                listing = Listing.of(points)
                records.put(
                    topic, {word: listing.record(at) for at, word in enumerate(listing.words)}
                )
                gone -= set(listing.words)
            records.delete(topic, gone)
            records.put(LANGUAGES, {self._code: secrets.token_bytes(8)})
            self.journal.clear()
        if self._dropped:
            records.put(LANGUAGES, {self._code: b""})
            records.clear(topic)
            records.clear(pending_topic(self._code))
            self.collection.drop()
            records.delete(LANGUAGES, [self._code])
            shutil.rmtree(self._paths.root, ignore_errors=True)

    def _abandon(self) -> None:
        """Each request was applied before it returned."""
