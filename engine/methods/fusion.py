"""Ranking by several signals at once."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import tee
from typing import Protocol, Self

import numpy as np

from engine.arrays import Floats, Ints
from engine.methods.base import Pair, Ranker
from engine.methods.signals import Scores, Signal
from engine.pack.language import SourceWord
from engine.search.query import TEMPERATURE_SHARE
from engine.search.rescore import Rescorer
from engine.search.shortlist import Shortlist
from index_config.words import folded


@dataclass(frozen=True)
class Mix:
    """`score` takes a row of signals for each candidate."""

    score: Callable[[Floats], Floats]
    temperature: float


def weighted(weights: Sequence[float]) -> Mix:
    column = np.array(weights, np.float32)
    return Mix(lambda rows: (rows * column).sum(axis=1), TEMPERATURE_SHARE * math.hypot(*weights))


class Mixer(Protocol):
    def __call__(self, asked: SourceWord, present: Sequence[bool]) -> Mix:
        """How to score a word that has these of the signals."""


@dataclass(frozen=True)
class Blend(Ranker):
    """`candidates` are positions in `words`, in order. One that lacks a signal counts as average
    in it, and one that lacks all is left out."""

    words: Sequence[str]
    signals: Sequence[Signal]
    mixer: Mixer
    without_images: Collection[str] = ()
    candidates: Ints = field(default_factory=lambda: np.arange(0))
    exhaustive: bool = False

    def among(self, pair: Pair) -> Self:
        """The same blend, of the candidates that the pair allows."""
        searcher, candidates = pair.searcher, pair.searcher.candidates
        if not pair.pictured_only and not searcher.min_concreteness:
            unpictured = np.arange(len(searcher.catalogue.words), len(self.words))
            candidates = np.concatenate([candidates, unpictured])
        return replace(self, candidates=candidates, exhaustive=searcher.exhaustive)

    def knows(self, word: str) -> bool:
        return folded(word) in self.without_images

    def shortlists(self, asked: Iterable[SourceWord], k: int) -> Iterator[Shortlist]:
        words, *copies = tee(asked, 1 + len(self.signals))
        columns = [
            signal(copy, self.candidates, self.exhaustive)
            for signal, copy in zip(self.signals, copies, strict=True)
        ]
        return map(self._shortlist, words, zip(*columns, strict=True))

    def _shortlist(self, asked: SourceWord, found: Sequence[Scores | None]) -> Shortlist:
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
        return Shortlist(self.words, rescorer, lambda: mix.temperature)
