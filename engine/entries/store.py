"""Entries, as a record for each word that needs one.

A word needs one if it has no picture, or more to say than one sense with all its pictures.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import Any, Self

from engine.results.entries import FIRST_SENSE, WordSense
from engine.store.records import Records
from engine.store.versions import touch
from index_config.errors import DamageError
from index_config.words import word_hash

PREFIX = "entry"
# An edit makes readers read every entry again, and nearly all are as they were.
ENTRIES_REMEMBERED = 1 << 15


@dataclass(frozen=True)
class StoredSense:
    """`pictures` may name some that are not indexed, or not yet."""

    id: str = FIRST_SENSE
    label: str = ""
    part_of_speech: str = ""
    pictures: Sequence[str] = ()


@dataclass(frozen=True)
class StoredEntry:
    """`sheets` holds what each spreadsheet last said of the word, by the spreadsheet's name.

    An entry without senses has been removed, and is kept so that a sheet does not bring it back.
    A `hidden` one is not in the dictionary until its word has pictures again.
    """

    senses: Sequence[StoredSense] = (StoredSense(),)
    sheets: Mapping[str, Any] = field(default_factory=dict)
    hidden: bool = False

    @property
    def is_listed(self) -> bool:
        return bool(self.senses) and not self.hidden

    def restored(self) -> Self:
        """As an entry of the dictionary. One that had been removed starts afresh."""
        return replace(self, hidden=False) if self.senses else type(self)()

    def shown(self, indexed: Sequence[str]) -> tuple[WordSense, ...]:
        """Pictures that no sense names belong to the first."""
        named = [set(each.pictures) for each in self.senses]
        named[0] |= set(indexed).difference(*named)
        return tuple(
            WordSense(
                each.id,
                at + 1,
                each.label,
                each.part_of_speech,
                tuple(image for image in indexed if image in named[at]),
            )
            for at, each in enumerate(self.senses)
        )

    def sense(self, sense_id: str) -> StoredSense | None:
        return next((each for each in self.senses if each.id == sense_id), None)

    def with_sense(self, sense: StoredSense) -> Self:
        """In place of the sense with its id, or else last."""
        senses = {each.id: each for each in (*self.senses, sense)}
        return replace(self, senses=tuple(senses.values()))

    def without_sense(self, sense_id: str) -> Self:
        return replace(self, senses=tuple(each for each in self.senses if each.id != sense_id))

    def assigning(self, pictures: Sequence[str], sense_id: str) -> Self:
        """With these pictures in one sense, and in no other."""

        def changed(sense: StoredSense) -> StoredSense:
            others = [image for image in sense.pictures if image not in pictures]
            given = dict.fromkeys(pictures) if sense.id == sense_id else ()
            return replace(sense, pictures=(*others, *given))

        return replace(self, senses=tuple(map(changed, self.senses)))


def sense_id(seed: str) -> str:
    """The same for the same seed, so that a step which is repeated makes no second sense."""
    return f"s{word_hash(seed) >> 24:010x}"


class Entries:
    """One language's. Write them under the index's write lock."""

    def __init__(self, records: Records, language: str) -> None:
        self._records, self._language, self.topic = records, language, f"{PREFIX}/{language}"

    def read(self, words: Iterable[str] | None = None) -> dict[str, StoredEntry]:
        records = self._records
        found = records.scan(self.topic) if words is None else records.get(self.topic, words)
        return {word: _parsed(value) for word, value in found.items()}

    def write(self, entries: Mapping[str, StoredEntry]) -> None:
        """One with nothing in it is deleted."""
        values = {word: value for word, each in entries.items() if (value := _value(each))}
        if entries:
            self._records.put(self.topic, values)
            self._records.delete(self.topic, entries.keys() - values.keys())
            touch(self._records, self._language, [self.topic])

    def update(self, entries: Mapping[str, StoredEntry]) -> None:
        """As `write`, for those that differ from what is stored."""
        held = self._records.get(self.topic, entries)
        self.write({word: each for word, each in entries.items() if _value(each) != held.get(word)})


def _value(entry: StoredEntry) -> bytes | None:
    return json.dumps(asdict(entry)).encode() if entry.senses or entry.sheets else None


@lru_cache(ENTRIES_REMEMBERED)
def _parsed(value: bytes) -> StoredEntry:
    try:
        found = json.loads(value)
        senses = (StoredSense(**each) for each in found.pop("senses"))
        return StoredEntry(tuple(replace(s, pictures=tuple(s.pictures)) for s in senses), **found)
    except (ValueError, TypeError, KeyError, AttributeError):
        raise DamageError("A stored entry is damaged") from None


def entry_languages(records: Records) -> list[str]:
    return [each.partition("/")[2] for each in records.topics() if each.startswith(f"{PREFIX}/")]
