"""What every source yields."""

from dataclasses import dataclass
from pathlib import Path

from engine.arrays import Halves
from engine.results.items import Status


@dataclass(frozen=True, slots=True)
class Url:
    """An address to fetch. Only one that the user gave is `trusted` to be a private host."""

    address: str
    trusted: bool = False


@dataclass(frozen=True, slots=True)
class Embedded:
    """An image that is already a unit vector."""

    content_hash: bytes
    vector: Halves


@dataclass(frozen=True, slots=True)
class Unusable:
    """An item that gives no image, and why. A `retryable` one is tried again by the next run.

    One that is `incomplete` stands for a part of the source that could not be read.
    """

    cause: str
    status: Status = Status.FAILED
    retryable: bool = False
    incomplete: bool = False


@dataclass(frozen=True, slots=True)
class Credit:
    page_url: str = ""
    licence: str = ""
    author: str = ""


NO_CREDIT = Credit()


@dataclass(frozen=True, slots=True)
class Record:
    """One image of one word. Without a `rank`, it takes its place among the word's records.

    `page` is what the language filter judges: the text or the address of the image's page.
    """

    word: str
    origin: str
    content: Path | bytes | Url | Embedded | Unusable
    rank: int | None = None
    page: str | Url | Unusable | None = None
    credit: Credit = NO_CREDIT
