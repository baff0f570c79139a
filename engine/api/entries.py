"""The verbs that edit a dictionary's entries. `ingest.NewWord` adds a word or a sense."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from engine.api.browse import Browse
from engine.entries.respellings import Respellings
from engine.entries.store import Entries, StoredEntry
from engine.entries.text import one_line
from engine.lookup.headwords import Headwords, headwords
from engine.methods.registry import AnyMethod
from engine.options import Search
from engine.progress import Progress, silent
from engine.results.entries import EntryRemoval, RemovalPlan, SenseLookup, WordSense
from engine.results.lookups import Lookup
from engine.results.reviews import Review
from engine.results.words import Entry
from engine.review.log import Log
from engine.review.standing import sense_standings
from engine.write import removal
from engine.write.renaming import rename
from engine.write.writer import Writer
from index_config.errors import InputError
from index_config.languages import named
from index_config.shard import WHOLE
from index_config.words import spelling


class Editing(Browse):
    """`sense` is a sense's id, label or number. A word to change is spelt exactly as it is held."""

    def translate_senses(
        self,
        word: str,
        source: str,
        target: str = "en",
        *,
        k: int = 10,
        method: AnyMethod | None = None,
        search: str = Search.AUTO,
        min_concreteness: float | None = None,
        glosses: bool | None = None,
        split: bool = True,
        progress: Progress = silent,
    ) -> tuple[SenseLookup, ...]:
        """As `translate`, for each sense of each spelling that matches, from its own pictures."""
        entries = headwords(self._reader, source)
        senses = [(each, sense) for each in entries.find(word) for sense in entries.senses(each)]
        lookups: Iterable[Lookup | None] = [None] * len(senses)
        if any(sense.pictures for _, sense in senses):
            translator = self._translator(
                entries.code,
                target,
                k,
                method,
                search,
                min_concreteness,
                progress,
                glosses=glosses,
                split=split,
            )
            lookups = translator.parts((each, sense.pictures) for each, sense in senses)
        return tuple(SenseLookup(*each, found) for each, found in zip(senses, lookups, strict=True))

    def edit_sense(
        self,
        word: str,
        lang: str,
        sense: str | int | None = None,
        *,
        part_of_speech: str | None = None,
        label: str | None = None,
    ) -> Entry:
        """Change whichever is given. Empty text clears it."""
        with self._editing(word, lang) as (_, entries, word):
            stored = entries.stored(word)
            own = stored.senses[entries.sense(word, sense).number - 1]
            if part_of_speech is not None:
                text = one_line(part_of_speech, "a part of speech", optional=True)
                own = replace(own, part_of_speech=text)
            if label is not None:
                own = replace(own, label=one_line(label, "a sense's label", optional=True))
            self._store(entries, word, stored.with_sense(own))
        return self.entry(word, lang)

    def move_picture(self, word: str, content_hash: str, lang: str, sense: str | int) -> Entry:
        """Put one of a word's pictures in this sense, and in no other. Its verdicts go with it."""
        with self._editing(word, lang) as (_, entries, word):
            entries.holder(word, content_hash)  # Refuses another word's picture.
            image, chosen = content_hash.lower(), entries.sense(word, sense)
            self._store(entries, word, entries.stored(word).assigning([image], chosen.id))
        return self.entry(word, lang)

    def rename_word(self, word: str, new: str, lang: str) -> Entry:
        """Respell a word. Its pictures, credits, senses and decisions follow.

        `new` must not be a word already. A source that still has the old spelling feeds the new.
        It is safe to repeat.
        """
        old, new = spelling(word), one_line(new, "a word")
        with self._changing() as writer:
            entries = headwords(self._reader, lang)
            renamed = Respellings(self._records, entries.code).read().get(old) == new
            if not (renamed and old not in entries) and entries.find_exactly(old) != new:
                if new in entries:
                    raise InputError(
                        f'"{new}" is already a {named(entries.code)} word. Add a sense to it, or '
                        "give another spelling."
                    )
                rename(writer, entries.code, old, new)
        return self.entry(new, lang)

    def removal_plan(self, word: str, lang: str, sense: str | int | None = None) -> RemovalPlan:
        """What `remove_entry` would remove, or with a `sense`, `remove_sense`."""
        entries = headwords(self._reader, lang)
        word = entries.find_exactly(word)
        going = entries.senses(word) if sense is None else (entries.sense(word, sense),)
        images, decisions = self._going(entries, word, going)
        accepted = tuple(
            (target, translation)
            for target in sorted({each.target for each in decisions if each.translation})
            for standing in sense_standings(
                word, [each for each in decisions if each.target == target]
            ).values()
            for translation in standing.accepted
        )
        ids = tuple(sorted(each.id for each in decisions))
        return RemovalPlan(entries.code, word, going, tuple(images), ids, accepted)

    def remove_entry(self, word: str, lang: str) -> EntryRemoval:
        """Remove a word with its senses, pictures and decisions. This cannot be undone."""
        with self._editing(word, lang) as (writer, entries, word):
            return self._remove_senses(writer, entries, word, entries.senses(word))

    def remove_sense(self, word: str, lang: str, sense: str | int) -> EntryRemoval:
        """As `remove_entry`, for one sense. A picture that another sense has stays."""
        with self._editing(word, lang) as (writer, entries, word):
            if len(entries.senses(word)) == 1:
                raise InputError(f'"{word}" has only one sense. Remove the word instead.')
            return self._remove_senses(writer, entries, word, [entries.sense(word, sense)])

    @contextmanager
    def _editing(self, word: str, lang: str) -> Iterator[tuple[Writer, Headwords, str]]:
        with self._changing() as writer:
            entries = headwords(self._reader, lang)
            yield writer, entries, entries.find_exactly(word)

    def _store(self, entries: Headwords, word: str, entry: StoredEntry) -> None:
        Entries(self._records, entries.code).write({word: entry})

    def _going(
        self, entries: Headwords, word: str, going: Sequence[WordSense]
    ) -> tuple[list[str], list[Review]]:
        """The pictures and the decisions that go with these senses."""
        ids = {each.id for each in going}
        staying = [each for each in entries.senses(word) if each.id not in ids]
        kept = {image for each in staying for image in each.pictures}
        images = [image for image in entries.pictures(word) if image not in kept]
        return images, [
            each
            for each in Log(self._records).about(entries.code, [word])
            if not staying
            or (each.sense in ids if each.translation else each.content_hash in images)
        ]

    def _remove_senses(
        self, writer: Writer, entries: Headwords, word: str, going: Sequence[WordSense]
    ) -> EntryRemoval:
        """The record goes last, so that an interruption leaves an entry to remove again."""
        code, stored, ids = entries.code, entries.stored(word), {each.id for each in going}
        images, decisions = self._going(entries, word, going)
        self._store(entries, word, stored)
        if images:
            pairs = [(word, bytes.fromhex(image)) for image in images]
            removal.remove_pairs(writer, code, pairs, WHOLE)
        Log(self._records).delete(decisions)
        if len(ids) == len(stored.senses) and not stored.sheets:
            Respellings(self._records, code).forget(word)
        senses = tuple(each for each in stored.senses if each.id not in ids)
        self._store(entries, word, replace(stored, senses=senses))
        return EntryRemoval(code, word, len(ids), len(images), len(decisions))
