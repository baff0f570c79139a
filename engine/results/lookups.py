"""What lookups return: translations, and the pictures behind them."""

from dataclasses import dataclass, field

# A guess with less confidence than this is marked as doubtful wherever it is shown.
DOUBTFUL_BELOW = 0.7


@dataclass(frozen=True)
class Translation:
    """`score` is the method's. `confidence` is the probability that the word is right.

    Only the reranked method knows words without images, whose other figures are None.
    """

    word: str
    score: float
    avgmax: float | None
    confidence: float
    concreteness: float | None
    doubtful: bool = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "doubtful", self.confidence < DOUBTFUL_BELOW)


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
class MethodChoice:
    """A method that is ready for a pair of languages. One of them is the pair's `default`."""

    name: str
    label: str
    default: bool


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
