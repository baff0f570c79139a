"""What the verbs of `Index` return."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Translation:
    word: str
    score: float
    avgmax: float
    concreteness: float


@dataclass(frozen=True)
class Lookup:
    """`matched` holds the indexed spellings that were used; `search` is the one that ran."""

    word: str
    source: str
    target: str
    matched: tuple[str, ...]
    images: int
    concreteness: float
    concreteness_source: str
    method: str
    search: str
    translations: tuple[Translation, ...]


@dataclass(frozen=True)
class PictureWord:
    word: str
    lang: str
    score: float
    concreteness: float


@dataclass(frozen=True)
class ReverseLookup:
    image: str
    words: tuple[PictureWord, ...]


@dataclass(frozen=True)
class StoredImage:
    content_hash: str
    origin: str
    rank: int


@dataclass(frozen=True)
class Entry:
    """An indexed word, with the evidence behind it."""

    word: str
    lang: str
    concreteness: float
    concreteness_source: str
    images: tuple[StoredImage, ...]


@dataclass(frozen=True)
class LanguageInfo:
    """`images` counts (word, image) pairs."""

    words: int
    images: int


@dataclass(frozen=True)
class IndexInfo:
    """`unfinished` names the languages with a write that is running or was interrupted."""

    path: str
    format_version: int
    model: str
    dimension: int
    concreteness_source: str
    languages: dict[str, LanguageInfo]
    unfinished: tuple[str, ...]


@dataclass(frozen=True)
class Removal:
    """`words` counts the words that are gone altogether."""

    lang: str
    words: int
    images: int
