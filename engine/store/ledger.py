"""Which source gave which of a language's pictures, as a record for each source and word.

It lies with the index's records, so that a server's workers share it. Origins are kept as digests:
a removed picture leaves no path here.
"""

import json
import secrets
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from struct import Struct
from typing import NamedTuple

from engine.store.records import Records
from index_config.errors import DamageError
from index_config.schema import HASH_BYTES

TOPICS = "source"
NO_IMAGE = bytes(HASH_BYTES)
DIGEST_BYTES = 8
_CLAIM = Struct(f"<{DIGEST_BYTES}s{HASH_BYTES}sq{DIGEST_BYTES}s")
CLAIM_BYTES = _CLAIM.size


class Claim(NamedTuple):
    """One item of a word: the digests of its origin and its credit, and the image that it gave."""

    key: bytes
    image: bytes
    rank: int
    credit: bytes


def digest(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=DIGEST_BYTES).digest()


def packed(claims: Iterable[Claim]) -> bytes:
    return b"".join(_CLAIM.pack(*claim) for claim in claims)


def unpacked(data: bytes | bytearray) -> set[Claim]:
    return set(map(Claim._make, _CLAIM.iter_unpack(data)))


def is_garbled(stored: bytes) -> bool:
    """Whether a record has a run of zeros that no claims, with their digests, could make."""
    return bytes(CLAIM_BYTES) in stored


@dataclass(frozen=True)
class Page:
    """A word's claims. `stamp` is the digest of where the source lay when they were settled."""

    stamp: bytes = bytes(DIGEST_BYTES)
    data: bytes = b""

    @property
    def claims(self) -> set[Claim]:
        return unpacked(self.data)


class Ledger:
    """One source's claims on one language.

    `paths` are the local files and folders that it reads. `roots` are the starts of origins that
    move with it, present and former: a key leaves them out, so that it survives a move.
    """

    def __init__(
        self,
        records: Records,
        language: str,
        name: str,
        paths: Sequence[str] = (),
        roots: Sequence[str] = (),
    ) -> None:
        self._records, self._language, self._id = records, language, digest(name).hex()
        self._topic = f"{TOPICS} {language} {self._id}"
        self._notes = f"{self._topic} notes"
        self.name, self.paths = name, list(paths)
        self.roots: list[str] = []
        self.add_roots(roots)

    def add_roots(self, roots: Iterable[str]) -> None:
        self.roots = sorted({*self.roots, *roots}, key=lambda root: (-len(root), root))

    def key(self, origin: str) -> bytes:
        for root in self.roots:
            if origin.startswith(root):
                return digest(origin[len(root) :])
        return digest(origin)

    def register(self) -> None:
        """This comes before any claim, or other sources would not find it."""
        head, topic = (
            json.dumps([self.name, self.paths, self.roots]).encode(),
            _heads(self._language),
        )
        if self._records.get(topic, [self._id]).get(self._id) != head:
            self._records.put(topic, {self._id: head})

    def read(self, words: Iterable[str] | None = None) -> dict[str, Page]:
        records, topic = self._records, self._topic
        found = _sound(records.scan(topic) if words is None else records.get(topic, words))
        return {
            word: Page(each[:DIGEST_BYTES], each[DIGEST_BYTES:]) for word, each in found.items()
        }

    def claimed(self, words: Sequence[str] | None = None) -> dict[str, Page]:
        """As `read`, with the claims of any run that has not finished."""
        pages, wanted = self.read(words), None if words is None else set(words)
        for note in self.notes().values():
            for word in note.keys() if wanted is None else note.keys() & wanted:
                pages[word] = Page(data=pages.get(word, Page()).data + note[word])
        return pages

    def write(self, pages: Mapping[str, Page]) -> None:
        values = {word: page.stamp + page.data for word, page in pages.items() if page.data}
        if values:
            self._records.put(self._topic, values)
        if emptied := pages.keys() - values.keys():
            self._records.delete(self._topic, emptied)

    def note(self, claims: Mapping[str, Iterable[Claim]]) -> str:
        """Claim images as they are added, so that an interrupted run's are known as its own."""
        key, note = (
            secrets.token_hex(8),
            {word: packed(each).hex() for word, each in claims.items()},
        )
        self._records.put(self._notes, {key: json.dumps(note).encode()})
        return key

    def notes(self) -> dict[str, dict[str, bytes]]:
        """Each note's packed claims, by word."""
        return {
            key: {word: bytes.fromhex(data) for word, data in json.loads(note).items()}
            for key, note in _sound(self._records.scan(self._notes)).items()
        }

    def clear_notes(self, keys: Sequence[str]) -> None:
        if keys:
            self._records.delete(self._notes, keys)

    def drop(self) -> None:
        self.clear_notes(list(self.notes()))
        self.write(dict.fromkeys(self.read(), Page()))
        self._records.delete(_heads(self._language), [self._id])


def ledgers(records: Records, language: str) -> list[Ledger]:
    heads = _sound(records.scan(_heads(language))).values()
    return [Ledger(records, language, *json.loads(head)) for head in sorted(heads)]


def source_paths(records: Records) -> list[str]:
    """The local files and folders that any language was ingested from."""
    languages = (each.split()[1] for each in records.topics() if each.startswith(_heads("")))
    return sorted(
        {path for code in languages for each in ledgers(records, code) for path in each.paths}
    )


def release(records: Records, language: str, pairs: Iterable[tuple[str, bytes]]) -> None:
    """Drop every source's claims on these (word, content hash) pairs."""
    gone: dict[str, set[bytes]] = defaultdict(set)
    for word, image in pairs:
        gone[word].add(image)
    for ledger in ledgers(records, language):
        ledger.write(
            {
                word: Page(
                    page.stamp, packed(sorted(c for c in page.claims if c.image not in gone[word]))
                )
                for word, page in ledger.read(gone).items()
            }
        )


def _sound(stored: dict[str, bytes]) -> dict[str, bytes]:
    if any(map(is_garbled, stored.values())):
        raise DamageError("The record of a source is damaged")
    return stored


def _heads(language: str) -> str:
    return f"{TOPICS}s {language}"
