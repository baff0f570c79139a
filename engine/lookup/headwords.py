"""All of a language's entries: its indexed words, and those that have no picture."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from engine.entries.respellings import Respellings
from engine.entries.store import Entries, StoredEntry, entry_languages
from engine.memo import Memo
from engine.pack.language import Language
from engine.reader import Reader
from engine.results.entries import WordSense
from engine.review.board import Board
from engine.store.points import hex_list
from engine.store.versions import versions
from index_config.errors import InputError, UnknownLanguageError
from index_config.matching import Spellings
from index_config.words import spelling

_PLAIN = StoredEntry()


class Headwords:
    """One state of a language. `language` is None if none of its words has a picture."""

    def __init__(
        self,
        code: str,
        language: Language | None,
        stored: Mapping[str, StoredEntry],
        unpictured: frozenset[str],
        derived: Memo,
    ) -> None:
        self.code, self.language, self.unpictured = code, language, unpictured
        self.slots: Mapping[str, int] = language.catalogue.slots if language else {}
        self._stored = stored
        # It lasts for as long as the language has the same words and pictures.
        self.derived = derived

    def __contains__(self, word: object) -> bool:
        return word in self.slots or word in self.unpictured

    def __len__(self) -> int:
        return len(self.slots) + len(self.unpictured)

    @property
    def words(self) -> Collection[str]:
        return self.slots.keys() | self.unpictured if self.unpictured else self.slots

    @cached_property
    def spellings(self) -> Spellings:
        if self.language and not self.unpictured:
            return self.language.spellings
        return self.derived.get(Spellings, lambda: Spellings(self.words, self.code))

    @cached_property
    def sense_count(self) -> int:
        return len(self) + sum(
            len(e.senses[1:]) for word, e in self._stored.items() if word in self
        )

    def find(self, typed: str) -> list[str]:
        if not (found := self.spellings.matching(typed)):
            raise self.spellings.unknown(typed)
        return found

    def find_exactly(self, typed: str) -> str:
        if (word := spelling(typed)) not in self:
            raise self.spellings.unknown(typed)
        return word

    def stored(self, word: str) -> StoredEntry:
        entry = self._stored.get(word, _PLAIN)
        return entry if entry.is_listed else entry.restored()

    def is_recorded(self, word: str) -> bool:
        return word in self._stored and self._stored[word].is_listed

    def pictures(self, word: str) -> list[str]:
        if not self.language or word not in self.slots:
            return []
        return hex_list(self.language.catalogue.hashes(self.slots[word]))

    def concreteness(self, word: str) -> float | None:
        if not self.language or word not in self.slots:
            return None
        return float(self.language.catalogue.concreteness[self.slots[word]])

    def senses(self, word: str) -> tuple[WordSense, ...]:
        return self.stored(word).shown(self.pictures(word))

    def holder(self, word: str, content_hash: str) -> WordSense:
        """The first sense that has this picture."""
        for each in self.senses(word):
            if content_hash.lower() in each.pictures:
                return each
        raise InputError(f'"{word}" has no picture with the content hash {content_hash}.')

    def sense(self, word: str, named: str | int | None) -> WordSense:
        """By its id, or else its label, or else its number. A word's only sense needs no name."""
        senses = self.senses(word)
        if named is None and len(senses) == 1:
            return senses[0]
        text = spelling(str(named))
        for field in ("number",) if isinstance(named, int) else ("id", "label", "number"):
            found = [each for each in senses if str(getattr(each, field)) == text]
            if named is not None and text and len(found) == 1:
                return found[0]
        listed = ", ".join(f"{s.number} ({s.label})" if s.label else str(s.number) for s in senses)
        if named is None:
            raise InputError(f'"{word}" has several senses. Name one with `sense`: {listed}.')
        raise InputError(f'"{word}" has no sense "{named}". It has {listed}.')


def headwords(reader: Reader, name: str) -> Headwords:
    """An accepted translation outlives its word's pictures, so the word stays an entry."""
    language = None
    try:
        language = reader.language(name)
    except UnknownLanguageError:
        if not any(each.is_listed for each in _stored(reader, reader.code(name)).values()):
            raise
    code = language.code if language else reader.code(name)
    stored, translated = _stored(reader, code), board(reader, code).translated()

    def made() -> Headwords:
        listed = (translated - stored.keys()).union(w for w, e in stored.items() if e.is_listed)
        unpictured = frozenset(listed).difference(language.catalogue.slots if language else ())
        derived = reader.derived.get((Memo, code), Memo, (language, unpictured))
        return Headwords(code, language, stored, unpictured, derived)

    return reader.derived.get((Headwords, code), made, (language, stored, translated))


def all_headwords(reader: Reader) -> list[Headwords]:
    codes = {each.code for each in reader.languages()}
    found = []
    for code in sorted(codes.union(entry_languages(reader.backend.records))):
        with suppress(UnknownLanguageError):
            found.append(headwords(reader, code))
    return found


def board(reader: Reader, code: str) -> Board:
    return reader.derived.get((Board, code), lambda: Board(reader.backend.records, code))


def one_word(reader: Reader, entries: Headwords, typed: str) -> str:
    """The one word that was meant. One that has just been renamed answers to its old spelling."""
    if (word := spelling(typed)) in entries:
        return word
    renamed = Respellings(reader.backend.records, entries.code).read().get(word)
    return renamed if renamed and renamed in entries else only(typed, entries.find(typed))


def only(typed: str, spellings: Sequence[str]) -> str:
    if len(spellings) > 1:
        listed = ", ".join(spellings)
        raise InputError(f'"{typed}" matches several spellings. Give one of them: {listed}.')
    return spellings[0]


def _stored(reader: Reader, code: str) -> Mapping[str, StoredEntry]:
    entries = Entries(reader.backend.records, code)
    token = versions(reader.backend.records, code).get(entries.topic)
    return reader.derived.get(entries.topic, entries.read, token)
