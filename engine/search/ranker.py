"""What lookups and evaluations ask of any method, and how the image methods answer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from engine.arrays import Floats, Ints
from engine.search.options import Search
from engine.search.rescore import Rescorer
from engine.search.scoring import Scoring
from engine.search.searcher import Searcher
from engine.vocabulary import Asked


class Judge(Protocol):
    @property
    def words(self) -> Sequence[str]:
        """The target's words by slot, and then any candidates that have no images."""

    @property
    def temperature(self) -> float: ...

    def likeness(self, slots: Ints) -> Floats:
        """What breaks a tie."""


class Contest(Protocol):
    """One word's candidates, ready to be ranked."""

    @property
    def query(self) -> Judge: ...

    @property
    def search(self) -> Search: ...

    @property
    def rescorer(self) -> Rescorer: ...


class Ranker(Protocol):
    def knows(self, word: str) -> bool:
        """Whether it can translate this word without images."""

    def contests(self, asked: Iterable[Asked], k: int) -> Iterator[Contest]:
        """One for each word, good for its best `k` at least."""


@dataclass(frozen=True)
class ImageRanker:
    searcher: Searcher
    scoring: Scoring
    search: Search

    def knows(self, word: str) -> bool:
        return False

    def contests(self, asked: Iterable[Asked], k: int) -> Iterator[Contest]:
        return self.searcher.proposals(
            (self.scoring(each.images) for each in asked), self.search, k
        )
