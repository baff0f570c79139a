"""Changes to one language: to Qdrant first, then from Qdrant to what readers see."""

from abc import ABC, abstractmethod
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
from engine.store.points import Collection, Points
from engine.store.sentences import Sentences
from index_config.layout import LanguageLayout
from index_config.schema import point_id

WORDS_PER_READ = 64


class LanguageWriter(ABC):
    """A context manager that publishes on a clean exit. Hold the index's write lock around it."""

    def __init__(
        self,
        paths: LanguageLayout,
        journal: Journal,
        collection: Collection,
        rater: Rater,
        progress: Progress,
    ) -> None:
        self.journal, self.collection = journal, collection
        self._paths, self._rater, self._progress = paths, rater, progress
        self._sentences = Sentences(paths.sentences)
        self._dropped = self._distrusted = False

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

    def distrust(self) -> None:
        """Publish every word afresh on exit, and carry nothing over."""
        self._distrusted = True

    def stored(
        self, words: Sequence[str], stage: str
    ) -> Iterator[tuple[Sequence[str], Points, Ints]]:
        """A few words at a time, with what Qdrant has for them in word order, and its offsets."""
        for start in range(0, len(words), WORDS_PER_READ):
            self._progress(stage, start, len(words))
            some = words[start : start + WORDS_PER_READ]
            yield some, *self.collection.read(some).by_word()
        self._progress(stage, len(words), len(words))

    def rated(self, points: Points, offsets: Ints) -> Points:
        words = points.words[offsets[:-1]].tolist()
        ratings = self._rater.rate(points.vectors.astype(np.float32), offsets, words)
        return replace(points, concreteness=np.repeat(ratings, np.diff(offsets)))

    def __enter__(self) -> Self:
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
    def _commit(self) -> None: ...

    @abstractmethod
    def _abandon(self) -> None: ...

    def _read_back(self, words: Sequence[str]) -> Iterator[Points]:
        for _, stored, offsets in self.stored(words, "Packing words"):
            if len(stored):
                rated = self.rated(stored, offsets)
                if (stale := stored.concreteness != rated.concreteness).any():
                    self.collection.set_concreteness(rated.ids[stale], rated.concreteness[stale])
                yield rated
