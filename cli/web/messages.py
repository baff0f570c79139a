"""What the API takes, and those of its replies that are not the results of `Index`."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from cli.fields import NAMES
from engine.methods.registry import MOST_NAME_CHARACTERS
from engine.options import Search
from engine.results.entries import WordSense
from engine.results.lookups import Explanation, Lookup
from engine.results.reviews import Standing
from engine.results.words import LanguageSize, Order
from index_config.schema import HASH_PATTERN
from index_config.words import MAX_WORD_CHARACTERS

MOST_RESULTS, MOST_CREDITS = 100, 200
NAMING = ConfigDict(alias_generator=lambda name: NAMES.get(name, name))

Word = Annotated[str, Field(min_length=1, max_length=MAX_WORD_CHARACTERS)]
Typed = Annotated[str, Field(max_length=MAX_WORD_CHARACTERS)]
Lang = Annotated[
    str, Field(min_length=1, max_length=64, description="A BCP 47 code or a language's name.")
]
Hash = Annotated[str, Field(pattern=f"^{HASH_PATTERN}$")]
SenseId = Annotated[str, Field(min_length=1, max_length=64, description="A sense's `id`.")]
Count = Annotated[int, Field(ge=1, le=MOST_RESULTS)]
Least = Annotated[float, Field(ge=0, le=5, description="Offer only words this concrete.")]


class Ask(BaseModel):
    model_config = NAMING | ConfigDict(extra="forbid")


class OfLanguage(Ask):
    lang: Lang


class OfWord(OfLanguage):
    word: Word


class OfPair(Ask):
    source: Lang
    target: Lang = "en"


class OfPairWord(OfPair):
    word: Word


class TranslateSenses(OfPairWord):
    k: Count = 10
    method: str | None = Field(
        None,
        max_length=MOST_NAME_CHARACTERS,
        description="One that `methods` lists. Default: the pair's own.",
    )
    search: Search = Search.AUTO
    min_concreteness: Least | None = None


class Translate(TranslateSenses):
    split: bool = Field(False, description="Fill `found_senses`.")
    explain: bool = Field(False, description="Add `senses` and `evidence`.")


class Complete(OfLanguage):
    text: Typed = ""
    k: Count = 10


class Browse(OfLanguage):
    order: Order = Order.ALPHABETICAL
    containing: Typed = ""
    offset: int = Field(0, ge=0)
    k: Count = 50


class Reverse(Ask):
    lang: Lang | None = None
    k: Count = 10
    min_concreteness: Least | None = None


class Thumbnail(Ask):
    content_hash: Hash


class OfPicture(OfWord):
    content_hash: Hash


class Credits(Ask):
    pictures: list[OfPicture] = Field(max_length=MOST_CREDITS)


class SignIn(Ask):
    token: str


@dataclass(frozen=True)
class Activity:
    stage: str
    done: int
    total: int | None


@dataclass(frozen=True)
class Health:
    """`activity` is a slow step that lookups are waiting for, such as a calibration."""

    status: str
    activity: Activity | None = None


@dataclass(frozen=True)
class Overview:
    """Until it is `started` there is no index. `names` has each language that can take words."""

    started: bool
    languages: list[LanguageSize]
    targets: list[str]
    names: dict[str, str]
    few_images: int
    max_upload_bytes: int
    max_files: int


@dataclass(frozen=True)
class ExplainedLookup(Explanation, Lookup):
    """A lookup with `explain`."""


@dataclass(frozen=True)
class TranslatedSense:
    """A sense without pictures has no `lookup`. A word known only from text has nothing else."""

    word: str
    sense: WordSense | None
    lookup: ExplainedLookup | None
    standing: Standing | None


@dataclass(frozen=True)
class File:
    data: bytes
    media_type: str
    name: str = ""
