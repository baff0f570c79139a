"""What every engine is asked, and what it answers. The peers' environment imports this too."""

from dataclasses import dataclass
from pathlib import Path

from engine.arrays import Floats

K = 10


@dataclass(frozen=True)
class Task:
    """`words` are the target's in file order, which is how peers number them."""

    file: Path
    source: str
    target: str
    words: list[str]
    images: int
    queries: list[tuple[str, Floats]]
    seconds: float = 0
    """For each setting, once alone and once in a batch."""


@dataclass(frozen=True)
class Trial:
    """One setting's milliseconds a word, and the words found for each query that it reached."""

    setting: str
    single_ms: float
    batch_ms: float
    found: dict[int, list[str]]
    memory: int
