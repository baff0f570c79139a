"""Lookups: the translations of a word."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, starmap, tee

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats, unit_rows
from engine.lookup.fallback import Fallback
from engine.lookup.guessers import Guesser
from engine.lookup.senses import Likeness, group
from engine.options import Search
from engine.pack.language import Language, SourceWord
from engine.results.lookups import FoundSense, Lookup, Translation
from engine.store.points import hex_list
from index_config.errors import InputError, UnknownWordError

UNDETERMINED = "und"
Part = tuple[str, Collection[str]]
"""An indexed word as it is spelt, and the content hashes of some of its pictures."""


@dataclass(frozen=True)
class Translator:
    """Finds a language's words, and has them translated. Pictures need no `source`.

    `fallback` is not called until a word has no confident translation. With a `likeness`, a word
    whose pictures show several things is also translated sense by sense.
    """

    source: Language | None
    guesser: Guesser
    concreteness_source: str
    fallback: Callable[[], Fallback | None]
    likeness: Likeness | None = None

    @property
    def search(self) -> Search:
        return self.guesser.search

    def words(self, words: Iterable[str], batch: int = 1) -> Iterator[Lookup | UnknownWordError]:
        """It reads `batch` words before it answers the first."""
        found, ahead = tee((word, self._find(word)) for word in words)
        lookups = self.lookups((each for _, each in ahead if isinstance(each, SourceWord)), batch)
        for word, each in found:
            if isinstance(each, UnknownWordError):
                yield each
            else:
                yield next(lookups) if each.word == word else replace(next(lookups), word=word)

    def parts(self, parts: Iterable[Part], batch: int = 1) -> Iterator[Lookup | None]:
        """As `words`, each from some of its pictures. None for one that has lost them all."""
        found, ahead = tee(starmap(self._part, parts))
        lookups = self.lookups(filter(None, ahead), batch)
        return (next(lookups) if each else None for each in found)

    def lookups(self, words: Iterable[SourceWord], batch: int = 1) -> Iterator[Lookup]:
        asked, ahead = tee(words)
        guesses, source = self.guesser.guesses(ahead, batch), self.source
        while some := list(islice(asked, batch)):
            guessed = list(islice(guesses, len(some)))
            glosses = self._glosses(some, [each for each, _ in guessed])
            for at, (word, (translations, search)) in enumerate(zip(some, guessed, strict=True)):
                yield Lookup(
                    word=word.word,
                    source=source.code if source else UNDETERMINED,
                    target=self.guesser.target,
                    matched=tuple(source.words[slot] for slot in word.slots) if source else (),
                    images=len(word.given),
                    concreteness=word.concreteness,
                    concreteness_source=self.concreteness_source,
                    method=self.guesser.method.name,
                    search=search.value,
                    translations=translations,
                    glosses=glosses.get(at, ()),
                    found_senses=self._found_senses(word) if self.likeness else (),
                )

    def _found_senses(self, word: SourceWord) -> tuple[FoundSense, ...]:
        if len(senses := group(word.images, self.likeness)[0]) < 2:
            return ()
        hashes = self.source.hashes(word) if self.source and word.slots else []
        parts = [
            SourceWord(word.word, word.slots, word.images[np.sort(rows)], word.concreteness)
            for rows in senses
        ]
        lookups = replace(self, likeness=None).lookups(parts, len(parts))
        return tuple(
            FoundSense(
                rows=tuple(rows.tolist()),
                pictures=tuple(hashes[row] for row in rows) if hashes else (),
                translations=each.translations,
                glosses=each.glosses,
            )
            for rows, each in zip(senses, lookups, strict=True)
        )

    def _glosses(
        self, words: list[SourceWord], guessed: list[tuple[Translation, ...]]
    ) -> dict[int, tuple[Translation, ...]]:
        """By position, for the words that nothing fits."""
        unsure = [
            at
            for at, own in enumerate(guessed)
            if (not own or own[0].doubtful) and len(words[at].given)
        ]
        if not unsure or not (fallback := self.fallback()):
            return {}
        found = fallback([words[at] for at in unsure], [guessed[at] for at in unsure])
        return dict(zip(unsure, found, strict=True))

    def _find(self, word: str) -> SourceWord | UnknownWordError:
        source = self.source
        assert source
        if self.guesser.knows(word) and not source.matching(word):
            return SourceWord(word, [], source.images([]), None)
        try:
            return source.asked(source.find(word))
        except UnknownWordError as error:
            return error

    def _part(self, word: str, images: Collection[str]) -> SourceWord | None:
        source = self.source
        assert source
        if (slot := source.catalogue.slots.get(word)) is None:
            return None
        whole = source.asked([slot])
        rows = np.flatnonzero([each in images for each in hex_list(source.catalogue.hashes(slot))])
        if not len(rows):
            return None
        return SourceWord(word, [slot], whole.images[rows], whole.concreteness, rows=rows)


def unit_images(vectors: ArrayLike, dimension: int) -> Floats:
    """A user's image vectors, or just one, as unit rows."""
    try:
        given = np.asarray(vectors)
    except (TypeError, ValueError, RuntimeError):
        given = np.asarray(None)
    if given.dtype.kind not in "fiu":
        raise InputError("`vectors` must be an array of numbers, with a row for each picture.")
    rows = np.atleast_2d(given).astype(np.float64)
    if rows.ndim != 2 or not len(rows) or rows.shape[1] != dimension:
        raise InputError(
            f"`vectors` has the shape {given.shape}. It needs a row of {dimension} values, the "
            "size of this index's vectors, for each of one word's pictures."
        )
    faults = {
        "has a NaN or an infinite value": ~np.isfinite(rows).all(axis=1),
        "is all zeros": ~rows.any(axis=1),
    }
    for fault, faulty in faults.items():
        if faulty.any():
            raise InputError(f"`vectors[{faulty.argmax()}]` {fault}.")
    return unit_rows(rows)
