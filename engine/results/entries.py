"""A dictionary's entries: a word, and its senses."""

from dataclasses import dataclass

from engine.results.lookups import Lookup

FIRST_SENSE = "first"
"""The id of the sense that a word starts with."""


@dataclass(frozen=True)
class WordSense:
    """One meaning of a word. Its `id` never changes, and its `number` is its place, from 1.

    `label` is what the user calls it, such as "2b" or "of a river". `pictures` are content hashes.
    """

    id: str
    number: int
    label: str = ""
    part_of_speech: str = ""
    pictures: tuple[str, ...] = ()


@dataclass(frozen=True)
class RemovalPlan:
    """What would go with an entry or a sense: `pictures` by content hash, `decisions` by id, and
    the `accepted` translations, each as a language and a word."""

    lang: str
    word: str
    senses: tuple[WordSense, ...]
    pictures: tuple[str, ...]
    decisions: tuple[str, ...]
    accepted: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class EntryRemoval:
    """What went with an entry, or with one of its senses."""

    lang: str
    word: str
    senses: int
    images: int
    decisions: int


@dataclass(frozen=True)
class SenseLookup:
    """A sense that has no picture has no `lookup`."""

    word: str
    sense: WordSense
    lookup: Lookup | None
