"""Changes to one language: to Qdrant first, then from Qdrant to what readers see."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection as Sized
from collections.abc import Iterator, Sequence
from dataclasses import replace
from types import TracebackType
from typing import Self

import numpy as np

from engine.arrays import Ints, Mask
from engine.backends.journal import Journal
from engine.concreteness import Rater
from engine.progress import Progress
from engine.results.index import Finding
from engine.store.points import Collection, Points
from engine.store.sentences import Sentences
from index_config.layout import LanguageLayout
from index_config.schema import point_id

WORDS_PER_READ, WORDS_NAMED = 64, 10
# Another CPU can round a rating the other way.
RATING_TOLERANCE = 0.011
INTERRUPTED = "an interrupted write was finished"
OUT_OF_DATE = "words were missing or out of date, and were published from Qdrant"


def lost_images(counts: Counter[str], how: str) -> str:
    words = ", ".join(f'"{word}"' for word in sorted(counts)[:WORDS_NAMED])
    others = f" and {len(counts) - WORDS_NAMED:,} more words" * (len(counts) > WORDS_NAMED)
    images = f"{counts.total():,} image{'s' * (counts.total() > 1)}"
    return f"{images} of {words}{others} {how}: ingest again"


class LanguageWriter(ABC):
    """A context manager that publishes on a clean exit. Hold the index's write lock around it."""

    journal: Journal
    collection: Collection

    def __init__(self, paths: LanguageLayout, rater: Rater, progress: Progress) -> None:
        self._paths, self._rater, self._progress = paths, rater, progress
        self._code, self._sentences = paths.root.name, Sentences(paths.sentences)
        self._dropped = False

    @abstractmethod
    def check(self) -> list[Finding]:
        """In place of entering: prove the language, mend it, and erase what was removed from it."""

    def missing(self, points: Points) -> Mask:
        """Which points are neither stored nor repeats of an earlier one."""
        first = np.zeros(len(points), bool)
        first[np.unique(points.ids, return_index=True)[1]] = True
        return first & ~self.collection.has(points.ids)

    def add(self, points: Points) -> None:
        if len(points):
            self.journal.note(points.words)
            # Right at once for a word that arrives whole; publishing corrects the others.
            self.collection.upsert(self.rated(*points.by_word()))

    def add_sentences(self, rows: Sequence[tuple[str, bytes, str]]) -> None:
        self._sentences.add(rows)

    def delete(self, pairs: Sized[tuple[str, bytes]]) -> None:
        """Take out these (word, content hash) pairs."""
        self.journal.note(word for word, _ in pairs)
        self.collection.delete(np.array([point_id(*pair) for pair in pairs], np.uint64))
        self._sentences.discard(pairs)

    def drop(self) -> None:
        """Remove the whole language on exit."""
        self._dropped = True

    def batches(self, words: Sequence[str], stage: str) -> Iterator[Sequence[str]]:
        for start in range(0, len(words), WORDS_PER_READ):
            self._progress(stage, start, len(words))
            yield words[start : start + WORDS_PER_READ]
        self._progress(stage, len(words), len(words))

    def misrated(self, points: Points) -> set[str]:
        """For whole words."""
        if not len(points):
            return set()
        points, offsets = points.by_word()
        errors = np.abs(self.rated(points, offsets).concreteness - points.concreteness)
        return set(points.words[~(errors <= RATING_TOLERANCE)])

    def rated(self, points: Points, offsets: Ints) -> Points:
        words = points.words[offsets[:-1]].tolist()
        ratings = self._rater.rate(points.vectors.astype(np.float32), offsets, words)
        return replace(points, concreteness=np.repeat(ratings, np.diff(offsets)))

    def __enter__(self) -> Self:
        self._open()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, _: BaseException | None, __: TracebackType | None
    ) -> None:
        try:
            self._sentences.close()
            if kind is None:
                self._commit()
        finally:
            self._abandon()

    @abstractmethod
    def _open(self) -> None: ...

    @abstractmethod
    def _vouch_for(self, words: Sequence[str], stored: Points) -> None:
        """Raise `DamageError` unless what Qdrant gave for these words may be published."""

    @abstractmethod
    def _commit(self) -> None: ...

    @abstractmethod
    def _abandon(self) -> None: ...

    def _read_back(self, words: Sequence[str]) -> Iterator[Points]:
        for some in self.batches(words, "Packing words"):
            stored, offsets = self.collection.read(some).by_word()
            self._vouch_for(some, stored)
            if len(stored):
                rated = self.rated(stored, offsets)
                if (stale := stored.concreteness != rated.concreteness).any():
                    self.collection.set_concreteness(rated.ids[stale], rated.concreteness[stale])
                yield rated
