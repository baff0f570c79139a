"""What every source yields."""

from dataclasses import dataclass
from pathlib import Path

from engine.arrays import Halves


@dataclass(frozen=True, slots=True)
class Embedded:
    """An image that is already a unit vector."""

    content_hash: bytes
    vector: Halves


@dataclass(frozen=True, slots=True)
class Unusable:
    """An item that gives no image, and why. Summaries count by `cause`."""

    cause: str


@dataclass(frozen=True, slots=True)
class Record:
    """One image of one word. Without a `rank`, it takes its place among the word's records."""

    word: str
    origin: str
    content: Path | bytes | Embedded | Unusable
    rank: int | None = None
    page_text: str = ""
