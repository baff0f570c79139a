"""People's decisions, and what they come to."""

from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    CORRECTED = "corrected"
    GOOD = "good"
    BAD = "bad"


@dataclass(frozen=True)
class Review:
    """One decision: on a `translation` into `target`, or on the picture `content_hash`.

    Fields that do not apply are empty. `concreteness` is the word's at that `time`.
    """

    id: str
    time: str
    verdict: str
    source: str
    word: str
    concreteness: float
    target: str = ""
    translation: str = ""
    correction: str = ""
    content_hash: str = ""


@dataclass(frozen=True)
class Standing:
    """Where a word's decisions leave its translations, and its pictures by content hash."""

    word: str
    accepted: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()
    good: tuple[str, ...] = ()
    bad: tuple[str, ...] = ()


@dataclass(frozen=True)
class ReviewProgress:
    """Of a language's `words`: how many have a translation judged, how many have one accepted,
    and the next few that are `waiting`."""

    words: int
    reviewed: int
    translated: int
    waiting: tuple[str, ...]


@dataclass(frozen=True)
class ImageQuality:
    """The pictures judged for the words of one concreteness `bucket`, or of `all`."""

    lang: str
    bucket: str
    words: int
    judged: int
    good: int
    share_good: float | None
