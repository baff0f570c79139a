"""A whole language's translations, as entries and as files."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

from engine.export.rows import Format, columns_of, write_rows
from engine.progress import Progress
from engine.results import LexiconEntry, LexiconSummary, Lookup
from engine.vocabulary import Vocabulary
from index_config.errors import InputError, UnknownWordError


def headwords(source: Vocabulary, most_concrete: float) -> list[str]:
    """The most concrete share of the words, in alphabetical order."""
    if not 0 < most_concrete <= 1:
        raise InputError(f"The most concrete share is above 0 and at most 1, not {most_concrete}.")
    pack = source.pack
    words = sorted(pack.slots, key=lambda word: (-pack.concreteness[pack.slots[word]], word))
    return sorted(
        words[: math.ceil(round(most_concrete * len(words), 9))],
        key=lambda word: (word.casefold(), word),
    )


def entries(
    lookups: Iterable[Lookup | UnknownWordError],
    total: int,
    min_confidence: float,
    progress: Progress,
) -> Iterator[LexiconEntry]:
    if not 0 <= min_confidence <= 1:
        raise InputError(f"Confidence runs from 0 to 1, so {min_confidence} is no minimum.")
    for done, lookup in enumerate(lookups, start=1):
        progress("Translating", done, total)
        # A word can be unknown only if another process has just removed it.
        if isinstance(lookup, Lookup):
            for rank, each in enumerate(lookup.translations, start=1):
                if each.confidence >= min_confidence:
                    scores = each.confidence, each.score, each.avgmax
                    yield LexiconEntry(lookup.word, each.word, rank, *scores, lookup.concreteness)


def write_lexicon(lexicon: Iterable[LexiconEntry], path: Path, form: Format) -> LexiconSummary:
    words, written, phrases = set(), 0, 0

    def rows() -> Iterator[tuple[object, ...]]:
        nonlocal written, phrases
        for entry in lexicon:
            if form == Format.MUSE and len(f"{entry.word} {entry.translation}".split()) != 2:
                phrases += 1
                continue
            words.add(entry.word)
            written += 1
            yield tuple(vars(entry).values())

    write_rows(path, form, columns_of(LexiconEntry), rows())
    return LexiconSummary(str(path), form.value, len(words), written, phrases)
