"""What lookups return: translations, and the pictures behind them."""

from dataclasses import dataclass, field, replace

# A guess with less confidence than this is marked as doubtful wherever it is shown.
DOUBTFUL_BELOW = 0.7
# Only a review makes a translation certain.
MOST_CONFIDENCE = 0.99


@dataclass(frozen=True)
class Translation:
    """`score` is the method's. `confidence` is the probability that the word is right.

    A `gloss` comes from a list of words, and was compared with the pictures as text. It has no
    `avgmax`, and nor has a word without images that the reranked method knows.
    """

    word: str
    score: float
    avgmax: float | None
    confidence: float
    concreteness: float | None
    doubtful: bool = field(init=False)
    gloss: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "doubtful", self.confidence < DOUBTFUL_BELOW)


@dataclass(frozen=True)
class FoundSense:
    """Those of a word's pictures that show one thing, translated on their own as in a `Lookup`.

    `rows` are their places among the word's pictures, the most typical first, and `pictures` their
    content hashes if they are indexed.
    """

    rows: tuple[int, ...]
    pictures: tuple[str, ...]
    translations: tuple[Translation, ...]
    glosses: tuple[Translation, ...]

    @property
    def offered(self) -> tuple[Translation, ...]:
        return _merged(self.translations, self.glosses)


@dataclass(frozen=True)
class Lookup:
    """`matched` holds the indexed spellings that were used; `search` is the one that ran.

    `translations` are the method's own. If the best is doubtful, there may be `glosses` beside
    them. `found_senses` is empty unless the pictures were to be split, and show several things.
    """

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
    glosses: tuple[Translation, ...] = field(default=(), kw_only=True)
    found_senses: tuple[FoundSense, ...] = field(default=(), kw_only=True)

    @property
    def offered(self) -> tuple[Translation, ...]:
        """The translations and the glosses as one list, the likeliest first."""
        return _merged(self.translations, self.glosses)


def _merged(
    translations: tuple[Translation, ...], glosses: tuple[Translation, ...]
) -> tuple[Translation, ...]:
    """A word that is in both comes once. No word gets more confidence than is left to give."""
    if not glosses:
        return translations
    own = {each.word.casefold(): each for each in reversed(translations)}
    merged: dict[str, Translation] = {}
    left = 1.0
    for each in sorted(translations + glosses, key=lambda each: -each.confidence):
        kept = own.get(each.word.casefold(), each) if each.gloss else each
        if kept.word not in merged:
            merged[kept.word] = replace(kept, confidence=min(each.confidence, left))
            left -= merged[kept.word].confidence
    return tuple(merged.values())[: max(len(translations), len(glosses))]


@dataclass(frozen=True)
class MethodChoice:
    """A method that is ready for a pair of languages. One of them is the pair's `default`."""

    name: str
    label: str
    default: bool


@dataclass(frozen=True)
class PictureWord:
    """`score` is the cosine of the word's nearest picture. A `gloss` has that method's score
    instead, and a `confidence`."""

    word: str
    lang: str
    score: float
    concreteness: float
    gloss: bool = False
    confidence: float | None = None
    doubtful: bool = field(init=False)

    def __post_init__(self) -> None:
        is_low = self.confidence is not None and self.confidence < DOUBTFUL_BELOW
        object.__setattr__(self, "doubtful", is_low)


@dataclass(frozen=True)
class ReverseLookup:
    """`words` are glosses only if the one language that was asked for has no pictures. Otherwise
    those are in `glosses`."""

    image: str
    words: tuple[PictureWord, ...]
    glosses: tuple[PictureWord, ...] = ()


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
