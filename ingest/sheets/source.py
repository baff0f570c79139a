"""A sheet as a source: its photographs go down the pipeline, and then its entries are written."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from engine.entries.store import Entries, StoredEntry
from engine.results.reviews import Review, Verdict
from engine.review.log import Log
from engine.review.standing import by_word
from engine.store.ledger import Ledger
from engine.store.points import hex_list
from engine.write.writer import Writer
from index_config.schema import file_origin
from index_config.shard import Shard
from index_config.words import storable
from ingest.identity import Identity
from ingest.moves import unconfirmed
from ingest.options import Options
from ingest.pipeline import Source
from ingest.record import Record, Unusable
from ingest.renames import Renames
from ingest.run import Run
from ingest.sheets.following import WordEdit, remembered, removed
from ingest.sheets.headings import Role
from ingest.sheets.reading import Sheet, SheetSense
from ingest.starting import start_index
from ingest.summary import IngestSummary, SheetSummary
from ingest.tables.photos import Photos

REMOVED = "removed from the dictionary"
_NONE = StoredEntry(senses=())


class SheetSource(Source):
    follows_renames, may_lack_pictures = False, True

    def __init__(self, sheet: Sheet, photos: Photos, options: Options, identity: Identity) -> None:
        self._sheet, self._photos, self.options, self.identity = sheet, photos, options, identity
        self._name, self._shard = options.source_name or identity.name, Shard.parse(options.shard)
        self._records: list[Record] = []
        self._origins: dict[int, list[str]] = {}
        self._stored: dict[str, StoredEntry] = {}

    def __str__(self) -> str:
        return str(self._sheet.path)

    def records(self, run: Run) -> Iterator[Record]:
        return iter(self._records)

    def feed(self, writer: Writer, language: str, model: str | None) -> IngestSummary:
        entries, renames = Entries(writer.backend.records, language), Renames(writer, language)
        self._stored = entries.read() if writer.manifest else {}
        typed = {own["spelling"]: w for w, e in self._stored.items() for own in e.sheets.values()}
        self._sheet.read(lambda word: renames.present(word, lambda now: typed.get(word) == now))
        moved_from = self._inherit()
        self._records = list(self._listed())
        self.may_lack_pictures = bool(self._sheet.words)
        summary = super().feed(writer, language, model)
        if not self._sheet.words:
            return summary
        start_index(writer, model)
        if writer.backend.catalogue(language) is None:
            # No picture has made it a source, and no export may overwrite a source.
            Ledger(writer.backend.records, language, self._name, self.identity.paths).register()
        # The photographs may show a move that the words did not.
        moved_from = self._inherit(summary.moved_from) or moved_from
        followed = self._follow(writer, language, moved_from is not None)
        unsynced = summary.unsynced if summary.records else None
        if self.options.sync and moved_from and followed.left_words:
            unsynced = unsynced or unconfirmed(moved_from)
        return replace(summary, renamed=renames.followed, sheet=followed, unsynced=unsynced)

    def _inherit(self, former: str | None = None) -> str | None:
        """Take over from this sheet as it was before a move or a name. Returns its old path."""
        words: dict[tuple[str, str], list[str]] = defaultdict(list)
        for word, entry in self._stored.items():
            for name, memory in entry.sheets.items():
                words[name, memory["path"]].append(word)
        moved_from = None
        for (name, path), own in words.items():
            shared = sum(word in self._sheet.words for word in own)
            moved = path == former or (not os.path.lexists(path) and 2 * shared > len(own))
            if name != self._name and (moved or name == self.identity.name):
                moved_from = path if moved else moved_from
                for word in own:
                    sheets = dict(self._stored[word].sheets)
                    sheets.setdefault(self._name, sheets.pop(name))
                    self._stored[word] = replace(self._stored[word], sheets=sheets)
        return moved_from

    def _listed(self) -> Iterator[Record]:
        sheet, place = self._sheet, file_origin(self._sheet.path)
        for fault in sheet.faults:
            cause = Unusable(fault.cause, obscures=bool(fault.word))
            yield Record(fault.word, f"{place}, line {fault.line}", cause)
        for word, senses in sheet.words.items():
            entry = self._stored.get(word, _NONE)
            gone = removed(entry, remembered(entry.sheets.get(self._name)))
            for sense in senses:
                if sense.fingerprint in gone:
                    yield Record(word, place, Unusable(REMOVED))
                    continue
                found = [
                    r for p in sense.photos for r in self._photos.records(word, p.cell, p.details)
                ]
                if not sheet.of(Role.PHOTO) and sense is senses[0]:
                    found = list(self._photos.named_for(word, sheet.spellings[word]))
                self._origins[id(sense)] = [storable(each.origin) for each in found]
                yield from found

    def _follow(self, writer: Writer, language: str, has_moved: bool) -> SheetSummary:
        sheet, records = self._sheet, writer.backend.records
        log, entries = Log(records), Entries(records, language)
        faulty = {each.word for each in sheet.faults}
        known = [word for word, each in self._stored.items() if self._name in each.sheets]
        left = [w for w in known if w not in sheet.words and w not in faulty and w in self._shard]
        options = self.options
        sync = options.sync and self._shard.of == 1 and not (options.retry_failed or has_moved)
        # A row that could not be read may be a sense that the entry still has.
        words = [w for w in sheet.words if w in self._shard and not (w in faulty and w in known)]
        edited = [*words, *(left if sync else ())]

        hashes = {
            (item.word, item.origin): item.content_hash
            for item in writer.items.of_words(language, words)
            if item.is_indexed
        }
        catalogue, reviews = (
            writer.backend.catalogue(language),
            by_word(log.about(language, edited)),
        )
        slots = catalogue.slots if catalogue else {}
        edits: dict[str, WordEdit] = {}
        for word in edited:
            slot, entry = slots.get(word), self._stored.get(word, _NONE)
            pictured = catalogue if slot is not None else None
            template = Review(
                id="",
                time="",
                verdict=Verdict.ACCEPTED.value,
                source=language,
                word=word,
                concreteness=float(pictured.concreteness[slots[word]]) if pictured else None,
                reviewer=storable(sheet.path.name),
                from_sheet=True,
            )
            edits[word] = edit = WordEdit(
                template,
                entry,
                hex_list(pictured.hashes(slots[word])) if pictured else [],
                reviews.get(word, []),
                remembered(entry.sheets.get(self._name)),
            )
            said = edit.follow(
                [(s, self._hashes(word, s, hashes)) for s in sheet.words.get(word, ())]
            )
            edit.entry = self._remembering(word, edit.entry, said)

        # The entries go last: until they remember an edit, the next run makes it again.
        log.put(review for each in edits.values() for review in each.added)
        log.delete(review for each in edits.values() for review in each.withdrawn)
        final = self._stored | {word: each.entry for word, each in edits.items()}
        entries.update({word: final[word] for word in (*edits, *known)})
        glosses = Counter(code for w in words for s in sheet.words[w] for code, _ in s.glosses)
        present = [word for word in words if final[word].senses]
        return SheetSummary(
            words=len(present),
            senses=sum(len(sheet.words[word]) for word in present),
            without_pictures=sum(word not in slots for word in present),
            glosses=dict(glosses),
            glosses_added=sum(len(each.added) for each in edits.values()),
            glosses_withdrawn=sum(len(each.withdrawn) for each in edits.values()),
            left_words=tuple(word for word in left if self._stored[word].is_listed),
            synced=sync,
        )

    def _hashes(
        self, word: str, sense: SheetSense, hashes: Mapping[tuple[str, str], str]
    ) -> list[str]:
        found = (hashes.get((word, origin)) for origin in self._origins.get(id(sense), ()))
        return list(dict.fromkeys(filter(None, found)))

    def _remembering(self, word: str, entry: StoredEntry, said: Sequence[Any]) -> StoredEntry:
        sheets = {name: each for name, each in entry.sheets.items() if name != self._name}
        if said:
            path, spelling = file_origin(self._sheet.path), self._sheet.spellings.get(word, word)
            sheets[self._name] = {"path": path, "spelling": spelling, "senses": said}
        return replace(entry, sheets=sheets, hidden=entry.hidden and word not in self._sheet.words)
