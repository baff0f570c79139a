"""Publishing a language on a server: a record for each word, and then a new token for them all."""

import secrets
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from filelock import FileLock

from engine.backends.language_writer import INTERRUPTED, OUT_OF_DATE, LanguageWriter, lost_images
from engine.backends.server.collection import ServerCollection
from engine.backends.server.records import ServerRecords
from engine.concreteness import Rater
from engine.pack.catalogue import Catalogue
from engine.pack.listing import Listing
from engine.pack.pack import open_pack
from engine.pack.publish import tidy, was_published
from engine.progress import Progress
from engine.results.index import Finding
from engine.store.points import Points, hash_list
from index_config.errors import DamageError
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
        published: Callable[[], Catalogue | None],
    ) -> None:
        super().__init__(paths, rater, progress)
        self._records, self.collection, self._shard = records, collection, shard
        self._published = published

    def check(self) -> list[Finding]:
        interrupted = self._records.has_any(pending_topic(self._code))
        lost: Counter[str] = Counter()
        stale: set[str] = set()
        with self:
            published = self._published()
            words = sorted({*self.collection.words(), *(published.slots if published else ())})
            for some in self.batches(words, "Checking words"):
                try:
                    stored = self.collection.read(some)
                except DamageError:
                    # While they are there, ingesting their pictures again would add nothing.
                    lost += self.collection.purge(some)
                    stored = self.collection.read(some)
                settled = [word for word in some if word not in self.journal.words]
                gone, changed = _differences(published, settled, stored.by_word()[0])
                lost |= gone
                stale |= (changed | self.misrated(stored)) - self.journal.words - lost.keys()
            self.journal.note([*stale, *lost])
        mended = [INTERRUPTED] * interrupted + [f"{len(stale):,} {OUT_OF_DATE}"] * bool(stale)
        mended += ["the cached pack was damaged, and was deleted"] * self._drop_cached_pack()
        findings = [Finding(self._code, each, True) for each in mended]
        if lost:
            how = "had no sound copy in Qdrant"
            findings.append(Finding(self._code, lost_images(lost, how), False))
        return findings

    def _drop_cached_pack(self) -> bool:
        """Unless it is sound and holds nothing that the server has let go. True for damage."""
        folder, published = self._paths.pack, self._published()
        if not folder.exists():
            return False
        with FileLock(folder.with_suffix(".lock")):
            pack = open_pack(folder)
            damaged = was_published(folder) and not (pack and pack.is_intact())
            if pack and not damaged and pack.live.all() and not has_lost_images(pack, published):
                tidy(folder)
            else:
                shutil.rmtree(folder)
        return damaged

    def _open(self) -> None:
        # Someone else's collection is refused before any trace is left.
        self.collection.exists()
        self._records.put(LANGUAGES, {self._code: b""}, replace=False)
        self.collection.ensure()
        self.journal = ServerJournal(self._records, self._code, self._shard)

    def _vouch_for(self, words: Sequence[str], stored: Points) -> None:
        """The server's is the only copy, and other workers may be changing it."""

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


def has_lost_images(cached: Catalogue, published: Catalogue | None) -> bool:
    """Whether a word of a cached pack has an image that it no longer has on the server."""
    return published is None or any(
        _images(cached, word) - _images(published, word) for word in cached.slots
    )


def _images(catalogue: Catalogue, word: str) -> set[bytes]:
    slot = catalogue.slots.get(word)
    return set() if slot is None else set(hash_list(catalogue.hashes(slot)))


def _differences(
    published: Catalogue | None, words: Sequence[str], stored: Points
) -> tuple[Counter[str], set[str]]:
    """How many published images Qdrant lacks of each word, and the words that differ otherwise."""
    listing = Listing.of(stored) if len(stored) else None
    numbers = {word: number for number, word in enumerate(listing.words)} if listing else {}
    gone, changed = Counter[str](), set()
    for word in words:
        if published is None or (slot := published.slots.get(word)) is None:
            changed |= {word} & numbers.keys()
        elif listing is None or word not in numbers:
            gone[word] = int(published.sizes[slot])
        elif listing.fingerprint(numbers[word]) != published.fingerprint(slot):
            held = hash_list(listing.hashes[listing.rows(numbers[word])])
            gone[word] = len(_images(published, word) - set(held))
            changed.add(word)
    return +gone, changed
