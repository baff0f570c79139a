"""What became of ingested images, and of removed ones."""

from dataclasses import dataclass
from enum import StrEnum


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
class Removal:
    """`words` counts the words that are gone altogether."""

    lang: str
    words: int
    images: int
