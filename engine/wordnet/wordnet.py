"""A language's lexicons joined to the hierarchy: which synsets they label, and how closely."""

import os
import re
import sys
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from engine.files.rows import DEFAULT_ENCODING
from engine.wordnet.hierarchy import Hierarchy
from engine.wordnet.lexicon import read_lexicon
from engine.wordnet.version import FIRST_PERSON, LAST_PERSON, PERSON, check_overlap
from index_config.errors import InputError
from index_config.languages import named
from index_config.layout import File

# The distance between regional forms of one language, in the terms of langcodes.
MOST_LANGUAGE_DISTANCE = 25
_PRIVATE = re.compile(r"q[a-t][a-z]\b")


@dataclass(frozen=True)
class Label:
    """The `lemmas` of an `ancestor` that is `level` steps up. Level 0 is the synset itself.

    A synset without a label has no level, ancestor or lemmas.
    """

    synset: str
    level: int | None
    ancestor: str | None
    lemmas: tuple[str, ...]
    person: bool


@dataclass(frozen=True)
class Tally:
    """What has a label at one level, and at that level or below. Images need their counts."""

    synsets: int
    synsets_cumulative: int
    images: int | None
    images_cumulative: int | None


@dataclass(frozen=True)
class Coverage(Tally):
    level: int
    without_person: Tally


class Wordnet:
    """`lexicons` are merged in order. `hierarchy` is an is_a file or a WordNet 3.0 folder."""

    def __init__(
        self, lexicons: File | Iterable[File], hierarchy: File, encoding: str = DEFAULT_ENCODING
    ) -> None:
        files = [lexicons] if isinstance(lexicons, str | os.PathLike) else lexicons
        self._lexicons = [read_lexicon(Path(file), encoding) for file in files]
        self.paths = [lexicon.path for lexicon in self._lexicons]
        self.hierarchy = Hierarchy(Path(hierarchy), encoding)
        self.lemmas: dict[str, tuple[str, ...]] = {}
        for lexicon in self._lexicons:
            check_overlap(lexicon.lemmas, self.hierarchy.parents, lexicon.path)
            for synset, words in lexicon.lemmas.items():
                self.lemmas[synset] = tuple(dict.fromkeys((*self.lemmas.get(synset, ()), *words)))

    def label(self, synset: str, max_level: int | None = None) -> Label:
        """The nearest label. Of two as near, the one with the lower offset."""
        return next(self._labels(synset, max_level))

    def labels(
        self, synsets: Collection[str], max_level: int | None = None, every: bool = False
    ) -> list[Label]:
        """Each synset's nearest label, or its label from `every` ancestor at every level."""
        self._check(synsets)
        return [
            label
            for synset in synsets
            for label in islice(self._labels(synset, max_level), None if every else 1)
        ]

    def coverage(
        self,
        synsets: Collection[str],
        counts: Mapping[str, int] | None = None,
        max_level: int | None = None,
    ) -> list[Coverage]:
        """The paper's Table 2. A level counts every hypernym path of that length."""
        self._check(synsets)
        if counts is not None and (absent := [each for each in synsets if each not in counts]):
            raise InputError(
                f"The counts lack {len(absent):,} of the synsets, such as {absent[0]}."
            )

        wanted = set(synsets)
        bits = self.hierarchy.levels_of(self.lemmas, wanted)
        everyone, others = (_Groups(each, bits, counts) for each in (wanted, wanted - self._people))
        levels = range(max([1, *(bits[synset].bit_length() for synset in wanted)]))
        return [
            Coverage(**vars(everyone.tally(level)), level=level, without_person=others.tally(level))
            for level in levels[: _count(max_level)]
        ]

    def require_language(self, language: str) -> None:
        """Refuse a lexicon that says it is in another language. A private code may be any."""
        from langcodes import Language, tag_is_valid

        def macro(code: str) -> Language:
            return Language.make(Language.get(code).prefer_macrolanguage().language)

        for lexicon in self._lexicons:
            codes = list(filter(tag_is_valid, lexicon.languages))
            if any(map(_PRIVATE.match, (language, *codes))):
                continue
            distances = [macro(language).distance(macro(code)) for code in codes]
            if min(distances, default=0) > MOST_LANGUAGE_DISTANCE:
                held, wanted = named(codes[0]), named(language)
                raise InputError(f"{lexicon.path} holds {held} words, not {wanted} ones.")

    @cached_property
    def _people(self) -> set[str]:
        return self.hierarchy.descendants(PERSON)

    def _labels(self, synset: str, max_level: int | None) -> Iterator[Label]:
        proper = synset not in self.hierarchy.parents and FIRST_PERSON <= synset <= LAST_PERSON
        person, found = proper or synset in self._people, False
        levels = islice(self.hierarchy.upwards(synset), _count(max_level))
        for level, ancestors in enumerate(levels):
            for ancestor in sorted(each for each in ancestors if each in self.lemmas):
                found = True
                yield Label(synset, level, ancestor, self.lemmas[ancestor], person)
        if not found:
            yield Label(synset, None, None, (), person)

    def _check(self, synsets: Collection[str]) -> None:
        check_overlap(synsets, self.hierarchy.parents, "The list of synsets")


class _Groups:
    """Synsets and their images, counted by the levels at which they have a label."""

    def __init__(
        self, synsets: set[str], bits: Mapping[str, int], counts: Mapping[str, int] | None
    ) -> None:
        self._synsets, self._images = Counter(map(bits.__getitem__, synsets)), None
        if counts is not None:
            self._images = Counter[int]()
            for synset in synsets:
                self._images[bits[synset]] += counts[synset]

    def tally(self, level: int) -> Tally:
        def totals(counted: Counter[int]) -> tuple[int, int]:
            own, so_far = (
                sum(count for bits, count in counted.items() if bits & mask)
                for mask in (1 << level, (2 << level) - 1)
            )
            return own, so_far

        images = (None, None) if self._images is None else totals(self._images)
        return Tally(*totals(self._synsets), *images)


def check_level(max_level: int | None) -> None:
    if max_level is not None and max_level < 0:
        raise InputError(f"`max_level` must be 0 or more, not {max_level}.")


def _count(max_level: int | None) -> int | None:
    check_level(max_level)
    return None if max_level is None else min(max_level + 1, sys.maxsize)
