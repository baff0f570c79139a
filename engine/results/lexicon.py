"""A dictionary, as entries and as a file."""

from dataclasses import dataclass
from enum import StrEnum

from engine.results.entries import FIRST_SENSE


class ReviewUse(StrEnum):
    OVERRIDE = "override"
    ONLY = "only"
    IGNORE = "ignore"


@dataclass(frozen=True)
class LexiconEntry:
    """`concreteness` is that of `word`. An entry that a review `accepted` has confidence 1, and
    no scores if the ranking did not offer it.

    It translates the sense numbered `sense`, of the word's `senses`, and `rank` is its place
    there. `pictures` are the content hashes of that sense's pictures.
    """

    word: str
    translation: str
    rank: int
    confidence: float
    score: float | None
    avgmax: float | None
    concreteness: float | None
    accepted: bool = False
    doubtful: bool = False
    sense: int = 1
    sense_label: str = ""
    part_of_speech: str = ""
    sense_id: str = FIRST_SENSE
    senses: int = 1
    pictures: tuple[str, ...] = ()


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
