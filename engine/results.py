"""What the verbs of `Index` return."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True)
class Translation:
    """`score` is the method's. `confidence` orders words by how often they are right.

    Only the reranked method knows words without images, whose other figures are None.
    """

    word: str
    score: float
    avgmax: float | None
    confidence: float
    concreteness: float | None


@dataclass(frozen=True)
class Lookup:
    """`matched` holds the indexed spellings that were used; `search` is the one that ran."""

    word: str
    source: str
    target: str
    matched: tuple[str, ...]
    images: int
    concreteness: float | None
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
    """`images` counts (word, image) pairs. `WordHealth` explains the last two."""

    words: int
    images: int
    words_with_few_images: int
    near_duplicates: int
    shared_images: int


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


@dataclass(frozen=True)
class Match:
    """One of a word's images, and the most similar image of a candidate translation."""

    image: StoredImage
    nearest: StoredImage
    cosine: float


@dataclass(frozen=True)
class Sense:
    """Pictures of a word that look alike, the most typical first. The strays, which are like no
    others, make a last group that is not `coherent`."""

    images: tuple[StoredImage, ...]
    coherent: bool


@dataclass(frozen=True)
class SenseEvidence:
    """The matches of one sense's pictures, closest first, and their mean."""

    avgmax: float
    matches: tuple[Match, ...]


@dataclass(frozen=True)
class Evidence:
    """`senses` follows those of the word. It is empty if either side has no images."""

    translation: str
    senses: tuple[SenseEvidence, ...]


@dataclass(frozen=True)
class Explanation:
    """`evidence` follows the lookup's translations."""

    senses: tuple[Sense, ...]
    evidence: tuple[Evidence, ...]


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
    """`cover` is the content hash of its first image. `WordHealth` explains the counts.

    `shared_images` takes a pass over every language, so it is given only in order of health.
    """

    word: str
    concreteness: float
    cover: str
    images: int
    near_duplicates: int
    shared_images: int | None


@dataclass(frozen=True)
class WordPage:
    """`total` counts the words of all pages."""

    total: int
    words: tuple[ListedWord, ...]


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


@dataclass(frozen=True)
class ConcretenessTraining:
    """Spearman correlations with the ratings of `words`, each rated by a model that never saw it.

    `by_features` has one for each input that was tried; `spearman` is that of `features`.
    """

    lang: str
    features: str
    words: int
    spearman: float
    dispersion_spearman: float
    by_features: dict[str, float]
    rated_languages: tuple[str, ...]


@dataclass(frozen=True)
class TopAccuracy:
    evaluated: int
    top1: float
    top10: float


@dataclass(frozen=True)
class HeldOut(TopAccuracy):
    """A model's accuracy on words that it never saw, and on the most concrete shares of them."""

    model: str
    most_concrete: dict[str, TopAccuracy]


@dataclass(frozen=True)
class RerankTraining:
    """`text_scorers` names the one chosen in each fold. The first fold's `stored` model has not
    seen `words_left` of the words."""

    source: str
    target: str
    candidates: int
    text_scorers: tuple[str, ...]
    models: tuple[HeldOut, ...]
    images_alone: HeldOut
    stored: str
    words_left: int


@dataclass(frozen=True)
class CombinationTraining:
    """`models` holds each signal alone and then their combination, if there was a dictionary."""

    weights: tuple[float, ...]
    learnt: bool
    models: tuple[HeldOut, ...]


class Status(StrEnum):
    STORED = "stored"
    PENDING = "pending"
    DUPLICATE = "duplicate"
    WRONG_LANGUAGE = "wrong language"
    OVER_LIMIT = "over limit"
    FAILED = "failed"


@dataclass(frozen=True)
class Item:
    """What became of one image that an ingest was given, with its credit where that is known."""

    word: str
    origin: str
    rank: int
    status: str
    cause: str
    retryable: bool
    content_hash: str
    page_url: str
    licence: str
    author: str


@dataclass(frozen=True)
class WordHealth:
    """Of a word's `images`: how many nearly repeat an earlier one, and how many another language
    has too."""

    word: str
    images: int
    near_duplicates: int
    shared_images: int
