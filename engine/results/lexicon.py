"""A dictionary, as entries and as a file."""

from dataclasses import dataclass
from enum import StrEnum

from engine.results.entries import FIRST_SENSE


class ReviewUse(StrEnum):
    OVERRIDE = "override"
    ONLY = "only"
    IGNORE = "ignore"


class Paper(StrEnum):
    A4 = "a4"
    LETTER = "letter"


@dataclass(frozen=True)
class BookSettings:
    """What a dictionary's maker has chosen. A text is empty where they have chosen nothing.

    `alphabet` is the language's letters in order, with spaces between.
    """

    title: str = ""
    language_name: str = ""
    authors: str = ""
    alphabet: str = ""
    paper: str = Paper.A4.value


@dataclass(frozen=True)
class LexiconEntry:
    """`concreteness` is that of `word`. An entry that a review `accepted` has confidence 1, and
    no scores if the ranking did not offer it.

    It translates the sense numbered `sense`, of the word's `senses`, and `rank` is its place
    there. `pictures` are the content hashes of that sense's pictures. A `gloss` is a guess from a
    list of words, which needs no pictures in the target.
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
    gloss: bool = False


@dataclass(frozen=True)
class LexiconSummary:
    """`phrases_left_out` counts entries with a space in them, which MUSE files cannot hold.

    `doubtful` counts the doubtful guesses that were written, and `doubtful_left_out` the others.
    `words_left_out` had only those. `small_pictures` will print at under 150 pixels to the inch.
    `unlisted_letters` are in the words, and not in the user's alphabet.
    """

    file: str
    format: str
    words: int
    entries: int
    phrases_left_out: int
    accepted: int = 0
    pictures: int = 0
    doubtful: int = 0
    glosses: int = 0
    doubtful_left_out: int = 0
    words_left_out: int = 0
    title: str = ""
    small_pictures: int = 0
    unlisted_letters: tuple[str, ...] = ()
