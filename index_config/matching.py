"""The one rule by which what a person types finds words, for lookups, evaluation and review alike.

A word matches itself; failing that, its variants in case and keyboard; failing that, the words that
differ from it by optional marks. Anything else may make another word, and is only suggested.
"""

import heapq
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property

from index_config.errors import UnknownWordError
from index_config.variants import any_case, any_keyboard, any_marks, outline, spelt_out
from index_config.words import caseless, folded, spelling

SUGGESTIONS = 5
LEAST_LIKENESS = 0.5
_GAPS = re.compile(r"[\s!-/:-@\[-`{-~·・ー་¡¿،؟]+")
_GREEK = re.compile("[\u0370-\u03ff]")


class Spellings:
    """Some of a language's words, in their stored form."""

    def __init__(self, words: Collection[str], language: str) -> None:
        self._words, self._language = words, language

    def matching(self, typed: str, match_case: bool = False) -> list[str]:
        """The closest words that match: several only if none is closer than the others."""
        if (word := spelling(typed)) in self._words:
            return [word]
        language = self._language
        kin = self._kin.get(any_marks(word, language), [])
        # Turkish typed on another keyboard has the English pair I and i.
        strangers = self._by_folded.get(folded(word), [])
        if match_case:
            kin, strangers = [each for each in kin if _cases(each) == _cases(word)], []
        for form in (any_keyboard, caseless, any_case):
            wanted = form(word, language)
            if same := [each for each in kin if form(each, language) == wanted]:
                return same
        return strangers or self._with_agreeing_marks(word, kin)

    def unknown(self, typed: str) -> UnknownWordError:
        return UnknownWordError(typed, self._language, self.suggestions(typed))

    def suggestions(self, typed: str) -> list[str]:
        """The same letters; then phrases with the word in them; then slips, and longer words."""
        wanted = outline(typed, self._language)
        parts, letters, plain = _parts(wanted), _letters(wanted), spelt_out(spelling(typed))
        ranked = {}
        for word, (key, own) in self._outlines.items():
            if own == letters or spelt_out(word) == plain:
                ranked[word] = 0
            elif letters in own and parts in _parts(key):
                ranked[word] = 1 if own.startswith(letters) else 2
            elif len(letters) > 1 and own.startswith(letters):
                ranked[word] = 4
        alike = self._alike(letters)
        ranked = ranked | {word: min(3, ranked.get(word, 3)) for word in alike if alike[word] == 1}
        if not ranked:
            return list(alike)

        from rapidfuzz.distance import OSA

        def closeness(word: str) -> tuple[int, int, str]:
            forms = (any_case(each, self._language) for each in (word, typed))
            return ranked[word], OSA.distance(*forms), word

        return heapq.nsmallest(SUGGESTIONS, ranked, key=closeness)

    def holding(self, typed: str) -> set[str]:
        """Words that hold what was typed, whatever its accents."""
        wanted = outline(typed, self._language)
        letters = _letters(wanted)
        return {
            word
            for word, (key, own) in self._outlines.items()
            if wanted in key or own.startswith(letters)
        }

    def completions(self, typed: str, k: int) -> list[str]:
        """Words that match, then that start so, then with a part that does, then that hold it."""
        if not (wanted := outline(typed, self._language).strip()):
            return []
        matches, letters, start = self.matching(typed), _letters(wanted), _parts(wanted)[:-1]

        def order(word: str) -> tuple[bool, bool, bool, int, str]:
            key, own = self._outlines[word]
            later = not own.startswith(letters)
            return word not in matches, later, later and start not in _parts(key), len(key), word

        return heapq.nsmallest(k, self.holding(typed), key=order)

    def _with_agreeing_marks(self, word: str, kin: list[str]) -> list[str]:
        """Those with all of the word's marks, or else with most of them and no others."""
        if _GREEK.search(word) and not word.isupper():
            # Only capitals go without the tonos.
            kin = [each for each in kin if each.isupper()]
        typed, *forms = (
            unicodedata.normalize("NFD", any_case(each, self._language)) for each in (word, *kin)
        )
        if fuller := [each for each, form in zip(kin, forms, strict=True) if _within(typed, form)]:
            return fuller
        barer = {each: len(f) for each, f in zip(kin, forms, strict=True) if _within(f, typed)}
        return [each for each, length in barer.items() if length == max(barer.values())]

    def _alike(self, letters: str) -> dict[str, int]:
        """The likest words, with how many slips away each is."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        found = process.extract(
            letters,
            {word: own for word, (_, own) in self._outlines.items()},
            scorer=OSA.normalized_similarity,
            score_cutoff=LEAST_LIKENESS,
            limit=SUGGESTIONS,
        )
        return {word: OSA.distance(letters, own) for own, _, word in found}

    @cached_property
    def _kin(self) -> dict[str, list[str]]:
        return _grouped(self._words, lambda word: any_marks(word, self._language))

    @cached_property
    def _by_folded(self) -> dict[str, list[str]]:
        return _grouped(self._words, folded)

    @cached_property
    def _outlines(self) -> dict[str, tuple[str, str]]:
        """Each word's outline, and the same without spaces or punctuation."""
        keys = ((word, outline(word, self._language)) for word in sorted(self._words))
        return {word: (key, _letters(key)) for word, key in keys}


def _grouped(words: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for word in sorted(words):
        groups[key(word)].append(word)
    return dict(groups)


def _letters(text: str) -> str:
    return _GAPS.sub("", text) or text


def _parts(text: str) -> str:
    """With one space on either side of each part, so that whole parts can be searched for."""
    return _GAPS.sub(" ", f" {text} ")


def _cases(word: str) -> list[bool]:
    return [each.isupper() for each in any_keyboard(word, "") if each.isupper() or each.islower()]


def _within(part: str, whole: str) -> bool:
    remaining = iter(whole)
    return all(letter in remaining for letter in part)
