"""Ranking by several signals at once."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import tee
from typing import Protocol

import numpy as np

from engine.arrays import Floats, Ints
from engine.rerank.signals import Scores, Signal
from engine.search.options import Search
from engine.search.ranker import Contest
from engine.search.rescore import Rescorer
from engine.vocabulary import Asked
from index_config.words import folded


@dataclass(frozen=True)
class Mix:
    """`score` takes a row of signals for each candidate."""

    score: Callable[[Floats], Floats]
    temperature: float


class Mixer(Protocol):
    def __call__(self, asked: Asked, present: Sequence[bool]) -> Mix:
        """How to score a word that has these of the signals."""


@dataclass(frozen=True)
class _Judge:
    words: Sequence[str]
    temperature: float

    def likeness(self, slots: Ints) -> Floats:
        return np.zeros(len(slots), np.float32)


@dataclass(frozen=True)
class _Contest:
    query: _Judge
    rescorer: Rescorer
    search: Search = Search.SCAN


@dataclass(frozen=True)
class Blend:
    """`candidates` are positions in `words`, in order. One that lacks a signal counts as average
    in it, and one that lacks all is left out."""

    words: Sequence[str]
    signals: Sequence[Signal]
    mixer: Mixer
    without_images: Collection[str]
    candidates: Ints
    exhaustive: bool = False

    def knows(self, word: str) -> bool:
        return folded(word) in self.without_images

    def contests(self, asked: Iterable[Asked], k: int) -> Iterator[Contest]:
        words, *copies = tee(asked, 1 + len(self.signals))
        columns = [
            signal(copy, self.candidates, self.exhaustive)
            for signal, copy in zip(self.signals, copies, strict=True)
        ]
        return map(self._contest, words, zip(*columns, strict=True))

    def _contest(self, asked: Asked, found: Sequence[Scores | None]) -> Contest:
        mix = self.mixer(asked, [each is not None for each in found])
        absent = Scores.known(np.full(len(self.candidates), np.nan, np.float32))
        columns = [each or absent for each in found]
        table = np.column_stack([each.estimates for each in columns])
        kept = ~np.isnan(table).all(axis=1)

        def exact(slots: Ints) -> Floats:
            positions = np.searchsorted(self.candidates, slots)
            rows = np.column_stack([each.exact(positions) for each in columns])
            return mix.score(np.nan_to_num(rows))

        estimates = mix.score(np.nan_to_num(table[kept]))
        rescorer = Rescorer(self.candidates[kept], estimates, exact, 0)
        return _Contest(_Judge(self.words, mix.temperature), rescorer)
