"""A language's alphabetical order: ICU's, or that of a list of letters."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from string import ascii_uppercase
from unicodedata import normalize

import icu
import regex

from index_config.errors import InputError
from index_config.words import spelling

MOST_HEADINGS = 2000
_LETTER = regex.compile(r"[\p{L}--\p{Lm}]", regex.V1)
# These have too many signs for each to head a section.
_SYLLABLE = regex.compile(r"[\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}\p{Ethiopic}\p{Yi}]")
# In ICU it sorts after every letter.
_LAST = "\uffff"


class Alphabet:
    """`listed` is the letters in order, such as "a b ɓ ch d", with spaces or commas between.

    Case, hyphens, spaces and accents that are not listed only break ties. Letters that the list
    lacks follow those of their script that it has.
    """

    def __init__(self, language: str, listed: str = "") -> None:
        self._locale = icu.Locale.forLanguageTag(language)
        self.letters = self._parsed(listed)
        try:
            self._collator = (
                icu.RuleBasedCollator(self._rules())
                if self.letters
                else icu.Collator.createInstance(self._locale)
            )
        except icu.ICUError:
            raise InputError("`alphabet` holds something that cannot be a letter.") from None
        attribute, value = icu.UCollAttribute, icu.UCollAttributeValue
        self._collator.setAttribute(attribute.ALTERNATE_HANDLING, value.SHIFTED)
        self._collator.setAttribute(attribute.NORMALIZATION_MODE, value.ON)
        self._collator.setAttribute(attribute.NUMERIC_COLLATION, value.ON)

    def key(self, word: str) -> tuple[bytes, str]:
        return self._collator.getSortKey(word), word

    def sections(self, words: Iterable[str]) -> list[tuple[str, list[str]]]:
        """The words in order, under their letters. Those under no letter are under "…"."""
        ordered = sorted(words, key=self.key)
        index = icu.AlphabeticIndex(self._collator)
        index.maxLabelCount = MOST_HEADINGS
        if not self.letters:
            index.addLabels(self._locale)
        labels = icu.UnicodeSet()
        for letter in self._headings(ordered):
            labels.add(letter)
        index.addLabels(labels)
        buckets = index.buildImmutableIndex()
        return [
            (self._title(buckets.getBucket(number)[0]), list(own))
            for number, own in groupby(ordered, buckets.getBucketIndex)
        ]

    def unlisted(self, words: Iterable[str]) -> tuple[str, ...]:
        """The letters that these words have and the list, if there is one, lacks."""
        if not self.letters:
            return ()

        def plain(texts: Iterable[str]) -> set[str]:
            return set(_LETTER.findall(normalize("NFD", self._lower(" ".join(texts)))))

        return tuple(sorted(plain(words) - plain(self.letters), key=self.key))

    def _headings(self, words: Sequence[str]) -> list[str]:
        """The listed letters, and each initial that is not a form of the one before, as æ of a."""
        initials = {found[0] for word in words if (found := _LETTER.search(word))}
        initials |= {normalize("NFD", each)[0] for each in initials}
        offered = {each for each in initials if not _SYLLABLE.match(each)}
        offered |= {*self.letters, *(() if self.letters else ascii_uppercase)}
        kept: list[str] = []
        for letter in sorted(offered, key=self.key):
            if not kept or self.key(letter) > self.key(kept[-1] + _LAST):
                kept.append(letter)
        return kept

    def _parsed(self, listed: str) -> tuple[str, ...]:
        given = spelling(listed).replace(",", " ").split()
        halves = [(each[: len(each) // 2], each[len(each) // 2 :]) for each in given]
        # As a school chart has them: "Aa Bb CHch".
        if all(upper != lower == self._lower(upper) for upper, lower in halves):
            given = [lower for _, lower in halves]
        letters = [letter for letter, _ in groupby(map(self._lower, given))]
        if listed.strip() and len(letters) < 2:
            raise InputError(
                '`alphabet` lists the letters in order, with spaces between, as in "a b ch d".'
            )
        if twice := [letter for letter, count in Counter(letters).items() if count > 1]:
            raise InputError(f'`alphabet` has "{twice[0]}" in two places.')
        return tuple(letters)

    def _rules(self) -> str:
        def cases(letter: str) -> str:
            upper = str(icu.UnicodeString(letter).toUpper(self._locale))
            # The capitals of ß are another letter's, SS.
            forms = (f for f in (letter, self._title(letter), upper) if self._lower(f) == letter)
            return " <<< ".join(
                regex.sub(r"[^\p{L}\p{M}]", r"\\\g<0>", form) for form in dict.fromkeys(forms)
            )

        return " < ".join(["&[before 1]a", *map(cases, self.letters)])

    def _lower(self, text: str) -> str:
        return spelling(str(icu.UnicodeString(text).toLower(self._locale)))

    def _title(self, letter: str) -> str:
        return str(icu.UnicodeString(letter).toTitle(self._locale))
