"""A dictionary, as entries and as a file."""

from dataclasses import dataclass
from enum import StrEnum


class ReviewUse(StrEnum):
    OVERRIDE = "override"
    ONLY = "only"
    IGNORE = "ignore"


@dataclass(frozen=True)
class LexiconEntry:
    """`concreteness` is that of `word`. An entry that a review `accepted` has confidence 1, and
    no scores if the ranking did not offer it."""

    word: str
    translation: str
    rank: int
    confidence: float
    score: float | None
    avgmax: float | None
    concreteness: float | None
    accepted: bool = False
    doubtful: bool = False


@dataclass(frozen=True)
class LexiconSummary:
    """`phrases_left_out` counts entries with a space in them, which MUSE files cannot hold."""

    file: str
    format: str
    words: int
    entries: int
    phrases_left_out: int
    accepted: int = 0
    pictures: int = 0
    doubtful: int = 0
