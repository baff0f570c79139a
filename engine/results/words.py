"""What is known of an index's words and their pictures."""

from dataclasses import dataclass
from enum import StrEnum

from engine.results.entries import WordSense
from engine.results.lookups import StoredImage


@dataclass(frozen=True)
class Entry:
    """A word with its senses, and the evidence behind it. It is rated only if it has images."""

    word: str
    lang: str
    concreteness: float | None
    concreteness_source: str
    images: tuple[StoredImage, ...]
    senses: tuple[WordSense, ...] = ()


@dataclass(frozen=True)
class Picture:
    """An image of a word, with its credit where that is known."""

    lang: str
    word: str
    content_hash: str
    origin: str
    page_url: str
    licence: str
    author: str


@dataclass(frozen=True)
class LanguageSize:
    """`words` counts entries without pictures too."""

    lang: str
    words: int
    images: int


class Order(StrEnum):
    ALPHABETICAL = "alphabetical"
    CONCRETE = "concrete"
    ABSTRACT = "abstract"
    HEALTH = "health"


@dataclass(frozen=True)
class ListedWord:
    """`cover` is the content hash of its first image, if any. `WordHealth` explains the counts.

    `shared_images` takes a pass over every language, so it is given only in order of health.
    """

    word: str
    concreteness: float | None
    cover: str
    images: int
    near_duplicates: int
    shared_images: int | None
    senses: int = 1


@dataclass(frozen=True)
class WordPage:
    """`total` counts the words of all pages."""

    total: int
    words: tuple[ListedWord, ...]


@dataclass(frozen=True)
class WordHealth:
    """Of a word's `images`: how many nearly repeat an earlier one, and how many another language
    has too."""

    word: str
    images: int
    near_duplicates: int
    shared_images: int
