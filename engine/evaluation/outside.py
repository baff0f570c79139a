"""An outside system's table of scores, as a method that is evaluated like any other."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from engine.arrays import Doubles, Ints
from engine.evaluation.files import PLACEHOLDER, for_language
from engine.files.pair_scores import read_pair_scores
from engine.files.rows import DEFAULT_ENCODING
from engine.methods.base import Method, Pair, Ranker
from engine.pack.language import Language, SourceWord, Vocabulary
from engine.search.rescore import Rescorer
from engine.search.shortlist import Shortlist
from index_config.errors import InputError
from index_config.languages import named
from index_config.layout import File
from index_config.words import folded, spelling, storable

Table = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True)
class Scores:
    """`table` is {word: {translation: score}}, or a file with those three columns, whose name may
    hold {lang}. A higher score is better. `name` defaults to the file's."""

    table: File | Table
    name: str | None = None
    encoding: str = DEFAULT_ENCODING

    def file(self, language: str) -> Path | None:
        return None if isinstance(self.table, Mapping) else for_language(self.table, language)

    def read(self, language: str) -> Table:
        if isinstance(self.table, Mapping):
            return _checked(self.table)
        return read_pair_scores(for_language(self.table, language), self.encoding, spelling)


AnyScores = File | Table | Scores


def named_scores(given: AnyScores | Sequence[AnyScores], taken: Sequence[str]) -> dict[str, Scores]:
    """A name that would be shared takes in the file's folder, or else a number."""
    listed: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
    tables = [each if isinstance(each, Scores) else Scores(each) for each in listed]
    choices = list(map(_names, tables))
    found: dict[str, Scores] = {}
    for number, (table, own) in enumerate(zip(tables, choices, strict=True), start=1):
        others = {name for each in choices if each is not own for name in each}
        free = (name for name in own if name not in taken and name not in others)
        found[next(free, f"{own[0]} {number}")] = table
    return found


class Outside(Method):
    """A pair that the table leaves out is not ranked at all, so it earns nothing by chance."""

    def __init__(self, name: str, table: Table, source: Language, target: Vocabulary) -> None:
        self.name = name
        # By indexed spelling, since an evaluation's subsets number their words anew.
        self._listed: dict[str, list[tuple[str, float]]] = defaultdict(list)
        for word, scores in table.items():
            for slot in source.matching(word):
                self._listed[source.catalogue.words[slot]] += scores.items()
        if not any(target.matching(other) for row in self._listed.values() for other, _ in row):
            swapped = any(map(target.matching, table))
            raise InputError(
                f'The scores "{name}" have no pair of indexed words from {named(source.code)} to '
                f"{named(target.code)}. "
                + ("Are their columns swapped?" if swapped else "Are they for these languages?")
            )

    def ranker(self, pair: Pair) -> Ranker:
        return self.among(pair.source, pair.target, pair.searcher.candidates)

    def among(self, source: Language, target: Vocabulary, candidates: Ints) -> Ranker:
        return _TableRanker(self._listed, source, target, candidates)


class _TableRanker(Ranker):
    def __init__(
        self,
        listed: Mapping[str, Sequence[tuple[str, float]]],
        source: Language,
        target: Vocabulary,
        candidates: Ints,
    ) -> None:
        self._listed, self._source, self._target = listed, source, target
        self._candidates = set(candidates.tolist())
        self._slot = cache(self._find)

    def shortlists(self, asked: Iterable[SourceWord], k: int) -> Iterator[Shortlist]:
        for word in asked:
            scores: dict[int, float] = {}
            for other, score in self._answers(word):
                if (slot := self._slot(other)) is not None:
                    scores[slot] = max(score, scores.get(slot, score))
            slots = sorted(scores)
            values, order = np.unique([scores[slot] for slot in slots], return_inverse=True)
            rescorer = Rescorer.known(np.array(slots, np.int64), order.astype(np.float32))
            yield _Ordered(self._target.words, rescorer, lambda: 1.0, values=values)

    def _answers(self, word: SourceWord) -> list[tuple[str, float]]:
        """Those for its own spellings, or else for those in another case."""
        words = self._source.catalogue.words
        own, in_any_case = (
            [answer for slot in slots for answer in self._listed.get(words[slot], ())]
            for slots in (word.slots, self._source.by_folded[folded(word.word)])
        )
        return own or in_any_case

    def _find(self, translation: str) -> int | None:
        """One answer takes one place, however many spellings of it are indexed."""
        in_any_case = self._target.by_folded.get(folded(translation), ())
        slots = (*self._target.matching(translation), *in_any_case)
        return next((slot for slot in slots if slot in self._candidates), None)


@dataclass(eq=False, kw_only=True)
class _Ordered(Shortlist):
    """Ranked by their places among `values`, as float32 would tie scores such as 1e-9 and 2e-9."""

    values: Doubles

    def best(self, k: int) -> tuple[Ints, Any]:
        slots, places = super().best(k)
        return slots, self.values[places.astype(np.int64)]


def _names(scores: Scores) -> list[str]:
    if scores.name or isinstance(scores.table, Mapping):
        return [scores.name or "scores"]
    if not isinstance(scores.table, str | os.PathLike):
        raise InputError(f"`scores` takes a file or a nested dict, not {scores.table!r:.60}.")
    path = Path(storable(os.fspath(scores.table)))
    stem, folder = (
        each.replace(PLACEHOLDER, "").strip("._- ") for each in (path.stem, path.parent.name)
    )
    return [stem or folder or "scores", *[f"{folder}/{stem}"] * bool(folder and stem)]


def _checked(table: Table) -> Table:
    for word, listed in table.items():
        if not isinstance(word, str) or not isinstance(listed, Mapping):
            raise InputError(
                f"`scores` is {{word: {{translation: score}}}}, not {word!r:.40}: {listed!r:.40}."
            )
        for other, score in listed.items():
            if not (isinstance(other, str) and isinstance(score, Real) and math.isfinite(score)):
                raise InputError(
                    f'`scores` gives "{word:.40}" the pair {other!r:.40}: {score!r:.40}, which is '
                    "not a translation and a finite number."
                )
    return table
