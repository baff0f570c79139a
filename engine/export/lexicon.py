"""A whole language's translations, as entries and as files."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

from engine.files.write_rows import Format, columns_of, format_of, write_rows
from engine.options import choose
from engine.pack.language import Language
from engine.progress import Progress
from engine.results.lexicon import LexiconEntry, LexiconSummary
from engine.results.lookups import DOUBTFUL_BELOW, Lookup
from engine.results.reviews import Standing
from index_config.errors import InputError, UnknownWordError
from index_config.layout import File

_COLUMNS = {name: kind for name, kind in columns_of(LexiconEntry).items() if name != "accepted"}


def headwords(source: Language, most_concrete: float) -> list[str]:
    """The most concrete share of the words, in alphabetical order."""
    if not 0 < most_concrete <= 1:
        raise InputError(f"The most concrete share is above 0 and at most 1, not {most_concrete}.")
    pack = source.catalogue
    words = sorted(pack.slots, key=lambda word: (-pack.concreteness[pack.slots[word]], word))
    return sorted(
        words[: math.ceil(round(most_concrete * len(words), 9))],
        key=lambda word: (word.casefold(), word),
    )


def entries(
    lookups: Iterable[Lookup | UnknownWordError],
    standings: Mapping[str, Standing],
    total: int,
    k: int,
    min_confidence: float,
    progress: Progress,
) -> Iterator[LexiconEntry]:
    """All that a word's reviews accept, and then guesses that they do not reject, up to `k`."""
    if not 0 <= min_confidence <= 1:
        raise InputError(f"Confidence runs from 0 to 1, so {min_confidence} is no minimum.")
    for done, lookup in enumerate(lookups, start=1):
        progress("Translating", done, total)
        # A word can be unknown only if another process has just removed it.
        if isinstance(lookup, Lookup):
            standing = standings.get(lookup.word, Standing(lookup.word))
            offered = {each.word: each for each in lookup.translations}
            guesses = [w for w in offered if w not in standing.accepted + standing.rejected]
            chosen = [*standing.accepted, *guesses][: max(k, len(standing.accepted))]
            for rank, word in enumerate(chosen, start=1):
                each, accepted = offered.get(word), word in standing.accepted
                confidence = each.confidence if each and not accepted else 1.0
                if confidence >= min_confidence:
                    score, avgmax = (each.score, each.avgmax) if each else (None, None)
                    yield LexiconEntry(
                        lookup.word,
                        word,
                        rank,
                        confidence,
                        score,
                        avgmax,
                        lookup.concreteness,
                        accepted,
                        doubtful=confidence < DOUBTFUL_BELOW,
                    )


def write_lexicon(
    lexicon: Iterable[LexiconEntry], path: File, form: str | None = None
) -> LexiconSummary:
    """A table or a MUSE file, in the format that `form` or the file's ending names."""
    form = choose(Format, form) if form else format_of(path)
    words, written, phrases, accepted, doubtful = set(), 0, 0, 0, 0

    def rows() -> Iterator[tuple[object, ...]]:
        nonlocal written, phrases, accepted, doubtful
        for entry in lexicon:
            if form == Format.MUSE and len(f"{entry.word} {entry.translation}".split()) != 2:
                phrases += 1
                continue
            words.add(entry.word)
            written += 1
            accepted += entry.accepted
            doubtful += entry.doubtful
            yield tuple(getattr(entry, name) for name in _COLUMNS)

    write_rows(path, form, _COLUMNS, rows())
    return LexiconSummary(
        str(path), form.value, len(words), written, phrases, accepted, doubtful=doubtful
    )


def write_pairs(pairs: Sequence[tuple[str, str]], path: File) -> None:
    """A dictionary, in a form that `read_dictionary` gives back whole."""
    form = format_of(path, (Format.TSV, Format.CSV))
    write_rows(path, form, {"word": str, "translation": str}, pairs)
