"""What an index holds as a whole."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class LanguageInfo:
    """`images` counts (word, image) pairs. `WordHealth` explains the last two."""

    words: int
    images: int
    words_with_few_images: int
    near_duplicates: int
    shared_images: int


@dataclass(frozen=True)
class WordListInfo:
    """A language's words without pictures, and the lists that gave them."""

    words: int
    files: tuple[str, ...]


@dataclass(frozen=True)
class Finding:
    """`lang` is None for the index as a whole."""

    lang: str | None
    problem: str
    repaired: bool


@dataclass(frozen=True)
class Check:
    """`ok` means that nothing is wrong any more. The counts are those after any repair."""

    ok: bool
    words: int
    images: int
    findings: tuple[Finding, ...]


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
    word_lists: dict[str, WordListInfo] = field(default_factory=dict)
