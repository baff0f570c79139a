"""Giving a renamed word the pictures of a source that still has its old spelling."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from engine.entries.respellings import Respellings
from engine.entries.store import Entries
from engine.write.writer import Writer
from index_config.words import spelling, storable
from ingest.record import Record


class Renames:
    """`followed` has each old spelling that was met, with the word that it stands for."""

    def __init__(self, writer: Writer, language: str) -> None:
        records, self._recall = writer.backend.records, partial(writer.items.recall, language)
        self._now = Respellings(records, language).read() if writer.manifest else {}
        self._reused: set[str] = set()
        self.followed: dict[str, str] = {}
        if self._now:
            catalogue, stored = writer.backend.catalogue(language), Entries(records, language)
            self._reused = {word for word, each in stored.read(self._now).items() if each.is_listed}
            self._reused |= self._now.keys() & (catalogue.slots.keys() if catalogue else set())

    def present(self, word: str, belongs: Callable[[str], bool]) -> str:
        """If the old spelling is now another word's, only what `belongs` to the new one follows."""
        if (now := self._now.get(word)) and (word not in self._reused or belongs(now)):
            self.followed[word] = now
            return now
        return word

    def following(self, records: Iterator[Record]) -> Iterator[Record]:
        def moved(record: Record) -> Record:
            origin = storable(record.origin)
            now = self.present(spelling(record.word), lambda now: bool(self._recall(now, origin)))
            return replace(record, word=now)

        return map(moved, records) if self._now else records
