"""The ids by which other programs know an entry again, so that a second import merges.

An entry's id comes from its spelling, and its first sense's from that sense's first translation.
Each stays as it was first exported, through a new spelling or a corrected translation.
"""

from collections import defaultdict
from contextlib import suppress
from uuid import NAMESPACE_URL, UUID, uuid5

from engine.entries.books import BookRecords
from engine.entries.respellings import Respellings
from engine.results.entries import FIRST_SENSE
from engine.results.lexicon import LexiconEntry
from engine.store.records import Records
from index_config.errors import StoreError


class Identities:
    def __init__(self, records: Records, source: str, target: str) -> None:
        self._source, self._target = source, target
        self._stored = BookRecords(records, source, "ids")
        self._known = self._stored.read()
        self._new: dict[str, str] = {}
        self._respelt = Respellings(records, source).read()
        self._former = defaultdict(list)
        for old, now in sorted(self._respelt.items()):
            self._former[now].append(old)

    def seed(self, word: str) -> str:
        """The spelling that the entry's ids are made from."""
        # A spelling that another entry has given up is still that entry's seed.
        seeds = [*self._former.get(word, ()), f"{word}\n" if word in self._respelt else word]
        seed = next((each for each in seeds if self._guid(each) in self._known), seeds[0])
        self._kept(self._guid(seed), "")
        return seed

    def entry(self, word: str) -> str:
        return self._guid(self.seed(word))

    def sense(self, first: LexiconEntry) -> str:
        """`first` is the sense's first translation."""
        guid = UUID(self.entry(first.word))
        if first.sense_id != FIRST_SENSE:
            return str(uuid5(guid, f"{self._target}/{first.sense_id}"))
        made = uuid5(guid, f"{self._target}:{first.translation}")
        return self._kept(f"{guid}/{self._target}", str(made))

    def keep(self) -> None:
        # An index that cannot be written to cannot be changed either, so its ids stay as they are.
        with suppress(StoreError, OSError):
            self._stored.write(self._new)

    def _kept(self, key: str, made: str) -> str:
        return self._known[key] if key in self._known else self._new.setdefault(key, made)

    def _guid(self, seed: str) -> str:
        return str(uuid5(NAMESPACE_URL, f"pictolex:{self._source}:{seed}"))
