"""Text scorers: how good a translation is by word vectors, or by an outside system's table."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from engine.arrays import Floats, Ints, offsets_of, standardised
from engine.kernels.products import products
from engine.methods.signals import Scores
from engine.npz import Arrays
from engine.pack.language import SourceWord
from index_config.words import folded

TABLE = "table"


class TextScorer(ABC):
    """`name` says how it was made. Source words are folded; target words keep their spelling."""

    def __init__(
        self, name: str, sources: Sequence[str], targets: Sequence[str], arrays: Arrays
    ) -> None:
        self.name, self.targets, self.arrays = name, targets, arrays
        self.sources = {word: row for row, word in enumerate(sources)}

    @abstractmethod
    def scores(self, word: str, columns: Ints) -> Floats:
        """Standardised scores for a source word. A column of -1 is a word that it lacks."""

    def columns(self, words: Sequence[str]) -> Ints:
        own = {folded(word): column for column, word in enumerate(self.targets)}
        return np.array([own.get(folded(word), -1) for word in words], np.int64)

    def about(self) -> dict[str, object]:
        return {"name": self.name, "sources": list(self.sources), "targets": self.targets}

    @staticmethod
    def restore(about: Mapping[str, Any], arrays: Arrays) -> "TextScorer":
        kind = ListedScores if about["name"] == TABLE else MappedVectors
        return kind(about["name"], about["sources"], about["targets"], arrays)


class MappedVectors(TextScorer):
    """`mapped[word] . natives[column] - penalties[column]`, against the `usual` first columns."""

    def scores(self, word: str, columns: Ints) -> Floats:
        mapped = self.arrays["mapped"][self.sources[word], None].astype(np.float32)
        wanted = np.concatenate([columns, np.arange(int(self.arrays["usual"]))])
        raw = products(self._natives, mapped, wanted)[:, 0] - self.arrays["penalties"][wanted]
        return np.where(columns < 0, np.nan, standardised(raw[: len(columns)], raw[len(columns) :]))

    @cached_property
    def _natives(self) -> Floats:
        return self.arrays["natives"].astype(np.float32)


class ListedScores(TextScorer):
    """The table's lowest score becomes 1, and a pair that it leaves out gets 0."""

    @classmethod
    def of(cls, table: Mapping[str, Mapping[str, float]]) -> Self:
        spellings: dict[str, str] = {}
        listed = [
            spellings.setdefault(folded(word), word) for row in table.values() for word in row
        ]
        columns = {word: column for column, word in enumerate(spellings.values())}
        values = np.array([score for row in table.values() for score in row.values()])
        arrays: Arrays = {
            "offsets": offsets_of([len(row) for row in table.values()]),
            "columns": np.array([columns[word] for word in listed], np.int32),
            "values": (1 + (values - values.min()) / (values.std() or 1)).astype(np.float32),
        }
        return cls(TABLE, list(table), list(columns), arrays)

    def scores(self, word: str, columns: Ints) -> Floats:
        own = slice(*self.arrays["offsets"][self.sources[word] :][:2])
        # The spare last entry is what a column of -1 reads.
        scores = np.zeros(len(self.targets) + 1, np.float32)
        np.maximum.at(scores, self.arrays["columns"][own], self.arrays["values"][own])
        return scores[columns]


class TextSignal:
    def __init__(self, scorer: TextScorer, words: Sequence[str]) -> None:
        self._scorer, self._columns = scorer, scorer.columns(words)

    def __call__(
        self, asked: Iterable[SourceWord], candidates: Ints, exhaustive: bool
    ) -> Iterator[Scores | None]:
        columns = self._columns[candidates]
        for each in asked:
            known = folded(each.word) in self._scorer.sources
            yield Scores.known(self._scorer.scores(folded(each.word), columns)) if known else None
