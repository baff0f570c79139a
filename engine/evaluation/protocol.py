"""The choices that define an evaluation."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TypedDict

from engine.options import Search, choose
from index_config.errors import InputError


class Candidates(StrEnum):
    DICTIONARY = "dictionary"
    ALL = "all"


class Ties(StrEnum):
    EXPECTED = "expected"
    BEST = "best"
    WORST = "worst"


class Gold(StrEnum):
    BEST = "best"
    FIRST = "first"
    LAST = "last"
    EACH = "each"


class Missing(StrEnum):
    SKIP = "skip"
    WRONG = "wrong"


class Breakdown(StrEnum):
    POS = "pos"
    CONCRETENESS = "concreteness"
    IMAGES = "images"
    CANDIDATES = "candidates"


class Metric(StrEnum):
    MRR = "mrr"
    TOP1 = "top1"
    TOP5 = "top5"
    TOP10 = "top10"
    TOP20 = "top20"

    @property
    def label(self) -> str:
        return "MRR" if self == Metric.MRR else self.replace("top", "top-")


_KINDS = {
    "candidates": Candidates,
    "ties": Ties,
    "gold": Gold,
    "missing": Missing,
    "search": Search,
}
_WORDING = {
    Candidates.DICTIONARY: "the dictionary's indexed target words",
    Candidates.ALL: "every indexed target word",
}


class ProtocolOptions(TypedDict, total=False):
    """The fields of `Protocol`, as a verb takes them."""

    candidates: str
    ties: str
    gold: str
    missing: str
    keep_alike: bool
    match_case: bool
    drop_shared_images: bool
    max_images: int | None
    search: str
    exact: bool


@dataclass(frozen=True)
class Protocol:
    """docs/evaluation.md explains each choice. Choices may be given as plain strings."""

    candidates: Candidates = Candidates.DICTIONARY
    ties: Ties = Ties.EXPECTED
    gold: Gold = Gold.BEST
    missing: Missing = Missing.SKIP
    keep_alike: bool = False
    match_case: bool = False
    drop_shared_images: bool = False
    max_images: int | None = None
    search: Search = Search.SCAN
    exact: bool = False

    def __post_init__(self) -> None:
        for name, kind in _KINDS.items():
            object.__setattr__(self, name, choose(kind, getattr(self, name)))
        if self.max_images is not None and self.max_images < 1:
            raise InputError(f"A word needs at least 1 image, not {self.max_images}.")

    def describe(self) -> dict[str, str]:
        gold = {
            Gold.BEST: "the best-ranked translation counts",
            Gold.EACH: "every pair counts once",
        }.get(self.gold, f"the {self.gold} indexed translation listed counts")
        return {
            "candidates": _WORDING[self.candidates],
            "words": "match as in a lookup" + (", but case counts" if self.match_case else ""),
            "spelt alike": "pairs are kept" if self.keep_alike else "pairs are dropped",
            "gold": gold,
            "ties": "count at their expectation under a random order"
            if self.ties == Ties.EXPECTED
            else f"take their {self.ties} place",
            "missing": "words without images or an indexed translation "
            + ("are left out" if self.missing == Missing.SKIP else "count as wrong"),
            "images": (f"the first {self.max_images} of a word" if self.max_images else "all")
            + (", without those that both languages have" if self.drop_shared_images else ""),
            "ranks": "all exact"
            if self.exact
            else f"by {self.search}; those past 20 may be estimates",
        }
