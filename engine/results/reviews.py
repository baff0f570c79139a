"""People's decisions, and what they come to."""

from dataclasses import dataclass, field
from enum import StrEnum

from engine.results.entries import FIRST_SENSE


class Verdict(StrEnum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    CORRECTED = "corrected"
    GOOD = "good"
    BAD = "bad"


@dataclass(frozen=True)
class Review:
    """One decision: on a `translation` into `target`, or on the picture `content_hash`.

    Fields that do not apply are empty. `concreteness` is the word's at that `time`, if it had
    pictures. `sense` is a sense's id. One that `settles` overrules other reviewers. One that is
    `from_sheet` is a gloss typed in a spreadsheet, whose file name is its `reviewer`.
    """

    id: str
    time: str
    verdict: str
    source: str
    word: str
    concreteness: float | None
    target: str = ""
    translation: str = ""
    correction: str = ""
    content_hash: str = ""
    sense: str = FIRST_SENSE
    reviewer: str = ""
    request_id: str = ""
    settles: bool = False
    from_sheet: bool = False


@dataclass(frozen=True)
class Opinion:
    """A reviewer's latest verdict on a `translation`, or on the picture `content_hash`."""

    translation: str
    content_hash: str
    reviewer: str
    verdict: str
    review_id: str
    from_sheet: bool = False


@dataclass(frozen=True)
class Standing:
    """Where decisions leave one sense's translations, and its pictures by content hash.

    What reviewers disagree on is `disputed`, and in no other list. `opinions` says who said what.
    `sense` is empty where several senses are taken together.
    """

    word: str
    accepted: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()
    good: tuple[str, ...] = ()
    bad: tuple[str, ...] = ()
    disputed: tuple[str, ...] = ()
    disputed_pictures: tuple[str, ...] = ()
    sense: str = FIRST_SENSE
    opinions: tuple[Opinion, ...] = field(default=(), compare=False)

    @property
    def is_done(self) -> bool:
        return bool(self.accepted) and not self.disputed


@dataclass(frozen=True)
class ReviewProgress:
    """Of a language's `words`, those `translated` have an accepted translation. Those `reviewed`
    are done: each of their senses has one, and none is disputed. The next few are `waiting`.

    Reviewers disagree on a translation or a picture of `disputes` words, of which the next few are
    `disputed`.
    """

    words: int
    reviewed: int
    translated: int
    waiting: tuple[str, ...]
    senses: int = 0
    senses_reviewed: int = 0
    disputes: int = 0
    disputed: tuple[str, ...] = ()


@dataclass(frozen=True)
class ReviewChanges:
    """`cursor` is the `since` of the next call. `standings` come only if anything `changed`."""

    cursor: str
    changed: bool
    standings: tuple[Standing, ...] = ()


@dataclass(frozen=True)
class BadPicture:
    word: str
    content_hash: str


@dataclass(frozen=True)
class PrunePlan:
    """`pictures` stand judged bad. `words_going` would lose their last picture and go. So would
    `words_kept`, which stay as entries without pictures."""

    lang: str
    pictures: tuple[BadPicture, ...]
    words_going: tuple[str, ...]
    words_kept: tuple[str, ...]


@dataclass(frozen=True)
class ImageQuality:
    """The pictures judged for the words of one concreteness `bucket`, or of `all`."""

    lang: str
    bucket: str
    words: int
    judged: int
    good: int
    share_good: float | None
