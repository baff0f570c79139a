"""Changes to one language: to Qdrant first, then from Qdrant to the pack."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from types import TracebackType
from typing import Self

import numpy as np

from engine.arrays import Ints, Mask
from engine.concreteness import Rater
from engine.pack.pack import open_pack
from engine.pack.publish import publish
from engine.progress import Progress
from engine.store.base import Points, hash_list
from engine.store.owner import OwnedCollection
from engine.store.sentences import Sentences
from engine.write.journal import Journal
from index_config.errors import IndexFormatError
from index_config.layout import Layout

WORDS_PER_READ = 64


class LanguageWriter:
    """A context manager that publishes on a clean exit. Hold the index's write lock around it."""

    def __init__(
        self, layout: Layout, language: str, dimension: int, rater: Rater, progress: Progress
    ) -> None:
        self._paths, self._trash = layout.language(language), layout.trash
        self._rater, self._progress = rater, progress
        if self._paths.pack.exists() and not self._paths.collection.exists():
            # Writing would replace the pack's words by those of a new, empty collection.
            raise IndexFormatError(
                f"The Qdrant collection of {language} is missing. To restore it, export its "
                f"vectors, delete {self._paths.root}, and ingest them again."
            )
        self._paths.root.mkdir(parents=True, exist_ok=True)
        self._interrupted = self._paths.journal.exists()
        self._journal = Journal(self._paths.journal)
        self._collection = OwnedCollection(self._paths.collection, dimension)
        self._sentences = Sentences(self._paths.sentences)
        self._dropped = False

    def missing(self, points: Points) -> Mask:
        """Which points are neither stored nor repeats of an earlier one."""
        first = np.zeros(len(points), bool)
        first[np.unique(points.ids, return_index=True)[1]] = True
        return first & ~self._collection.has(points.ids)

    def add(self, points: Points) -> None:
        if len(points):
            self._journal.note(points.words)
            # Right at once for a word that arrives whole; publishing corrects the others.
            self._collection.upsert(self._rated(*points.by_word()))

    def add_sentences(self, rows: Sequence[tuple[str, bytes, str]]) -> None:
        self._sentences.add(rows)

    def delete(self, points: Points) -> None:
        self._journal.note(points.words)
        self._collection.delete(points.ids)
        self._sentences.discard(zip(points.words, hash_list(points.hashes), strict=True))

    def drop(self) -> None:
        """Remove the whole language on exit."""
        self._dropped = True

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
            self._collection.abandon()

    def _commit(self) -> None:
        remains = not self._dropped and self._publish()
        if remains and (self._journal.words or self._interrupted):
            self._progress("Building the Qdrant index", 0, None)
            self._collection.build_index()
            self._progress("Building the Qdrant index", 1, 1)
        self._collection.close()
        if remains:
            self._journal.clear()
        else:
            # One rename, so the language is never half there.
            shutil.rmtree(self._trash, ignore_errors=True)
            self._paths.root.rename(self._trash)
            shutil.rmtree(self._trash, ignore_errors=True)

    def _publish(self) -> bool:
        old = open_pack(self._paths.pack)
        changed = sorted(self._journal.words if old else self._collection.words())
        if old and not changed:
            return True
        return publish(self._paths.pack, old, changed, self._read_back(changed))

    def _read_back(self, words: list[str]) -> Iterator[Points]:
        for start in range(0, len(words), WORDS_PER_READ):
            self._progress("Packing words", start, len(words))
            stored, offsets = self._collection.read(words[start : start + WORDS_PER_READ]).by_word()
            if not len(stored):
                continue
            rated = self._rated(stored, offsets)
            if (stale := stored.concreteness != rated.concreteness).any():
                self._collection.set_concreteness(rated.ids[stale], rated.concreteness[stale])
            yield rated
        self._progress("Packing words", len(words), len(words))

    def _rated(self, points: Points, offsets: Ints) -> Points:
        words = points.words[offsets[:-1]].tolist()
        ratings = self._rater.rate(points.vectors.astype(np.float32), offsets, words)
        return replace(points, concreteness=np.repeat(ratings, np.diff(offsets)))
