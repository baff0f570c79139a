"""What became of ingested images, and of removed ones."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    STORED = "stored"
    PENDING = "pending"
    DUPLICATE = "duplicate"
    WRONG_LANGUAGE = "wrong language"
    OVER_LIMIT = "over limit"
    PRUNED = "pruned"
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

    @property
    def credit(self) -> tuple[str, str, str]:
        return self.page_url, self.licence, self.author

    @property
    def is_indexed(self) -> bool:
        """Whether its word has its image, or will once that is published."""
        return bool(self.content_hash) and self.status != Status.PRUNED


@dataclass(frozen=True)
class Removal:
    """`words` counts the words that are gone altogether."""

    lang: str
    words: int
    images: int
