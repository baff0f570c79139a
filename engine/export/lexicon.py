"""A whole language's translations, as entries and as files."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from engine.files.write_rows import Format, columns_of, format_of, write_rows
from engine.lookup.headwords import Headwords
from engine.options import choose
from engine.results.entries import WordSense
from engine.results.lexicon import LexiconEntry, LexiconSummary
from engine.results.lookups import DOUBTFUL_BELOW, Lookup
from engine.results.reviews import Standing
from engine.review.board import BySense
from index_config.errors import InputError
from index_config.layout import File
from index_config.matching import Spellings

_UNWRITTEN = "accepted", "sense_id", "senses", "pictures"
_COLUMNS = {name: kind for name, kind in columns_of(LexiconEntry).items() if name not in _UNWRITTEN}
_PAIR_COLUMNS = "word", "translation", "sense", "sense_label", "part_of_speech"


@dataclass(frozen=True)
class Meaning:
    """One sense of a word, with what stands of its reviews."""

    word: str
    concreteness: float | None
    sense: WordSense
    senses: int
    standing: Standing

    @property
    def judged(self) -> tuple[str, ...]:
        return self.standing.accepted + self.standing.rejected + self.standing.disputed


def meanings(
    source: Headwords, most_concrete: float, judged: Mapping[str, BySense]
) -> Iterator[Meaning]:
    """Those of the most concrete share of the words, in alphabetical order.

    Words without pictures have no rating, so only the whole has them.
    """
    if not 0 < most_concrete <= 1:
        raise InputError(f"The most concrete share is above 0 and at most 1, not {most_concrete}.")
    words = list(source.words)
    if most_concrete < 1:
        words = sorted(source.slots, key=lambda word: (-(source.concreteness(word) or 0), word))
        words = words[: math.ceil(round(most_concrete * len(words), 9))]
    return (
        Meaning(
            word,
            source.concreteness(word),
            sense,
            len(senses),
            judged.get(word, {}).get(sense.id) or Standing(word),
        )
        for word in sorted(words, key=lambda word: (word.casefold(), word))
        for senses in [source.senses(word)]
        for sense in senses
    )


def entries(
    meaning: Meaning, lookup: Lookup | None, k: int, min_confidence: float
) -> Iterator[LexiconEntry]:
    """All that its reviews accept, and then guesses that they do not reject or dispute, to `k`."""
    standing, sense = meaning.standing, meaning.sense
    offered = {each.word: each for each in lookup.offered} if lookup else {}
    guesses = dict(offered)
    if lookup and meaning.judged:
        # A sheet's "Cow" is the ranking's "cow".
        ranked = Spellings(offered, lookup.target)
        for word in meaning.judged:
            for same in ranked.matching(word)[:1]:
                guesses.pop(same, None)
    chosen = [*standing.accepted, *guesses][: max(k, len(standing.accepted))]
    for rank, word in enumerate(chosen, start=1):
        each, accepted = offered.get(word), word in standing.accepted
        confidence = each.confidence if each and not accepted else 1.0
        if confidence >= min_confidence:
            yield LexiconEntry(
                word=meaning.word,
                translation=word,
                rank=rank,
                confidence=confidence,
                score=each.score if each else None,
                avgmax=each.avgmax if each else None,
                concreteness=lookup.concreteness if lookup else meaning.concreteness,
                accepted=accepted,
                doubtful=confidence < DOUBTFUL_BELOW,
                sense=sense.number,
                sense_label=sense.label,
                part_of_speech=sense.part_of_speech,
                sense_id=sense.id,
                senses=meaning.senses,
                pictures=sense.pictures,
                gloss=bool(each and each.gloss and not accepted),
            )


class Sieve:
    """Holds back doubtful guesses, and counts them."""

    def __init__(self) -> None:
        self.guesses = self.words = 0

    def sure(self, lexicon: Iterable[LexiconEntry]) -> Iterator[LexiconEntry]:
        for _, group in groupby(lexicon, lambda entry: entry.word):
            own = list(group)
            kept = [entry for entry in own if not entry.doubtful]
            self.guesses += len(own) - len(kept)
            self.words += not kept
            yield from kept


def write_lexicon(
    lexicon: Iterable[LexiconEntry], path: File, form: str | None = None
) -> LexiconSummary:
    """A table or a MUSE file, in the format that `form` or the file's ending names."""
    form = choose(Format, form) if form else format_of(path)
    words, written, phrases, accepted, doubtful, glosses = set(), 0, 0, 0, 0, 0

    def rows() -> Iterator[tuple[object, ...]]:
        nonlocal written, phrases, accepted, doubtful, glosses
        for entry in _distinct_pairs(lexicon) if form == Format.MUSE else lexicon:
            if form == Format.MUSE and len(f"{entry.word} {entry.translation}".split()) != 2:
                phrases += 1
                continue
            words.add(entry.word)
            written += 1
            accepted += entry.accepted
            doubtful += entry.doubtful
            glosses += entry.gloss
            yield tuple(getattr(entry, name) for name in _COLUMNS)

    write_rows(path, form, _COLUMNS, rows())
    return LexiconSummary(
        str(path),
        form.value,
        len(words),
        written,
        phrases,
        accepted,
        doubtful=doubtful,
        glosses=glosses,
    )


def write_accepted(lexicon: Iterable[LexiconEntry], path: File) -> None:
    """A dictionary without scores, in a form that `read_dictionary` gives back whole."""
    form = format_of(path, (Format.TSV, Format.CSV))
    rows = (tuple(getattr(entry, name) for name in _PAIR_COLUMNS) for entry in lexicon)
    write_rows(path, form, {name: _COLUMNS[name] for name in _PAIR_COLUMNS}, rows)


def _distinct_pairs(lexicon: Iterable[LexiconEntry]) -> Iterator[LexiconEntry]:
    """A MUSE file has no senses, so two that share a translation give one line."""
    for _, own in groupby(lexicon, lambda entry: entry.word):
        first: dict[str, LexiconEntry] = {}
        for entry in own:
            first.setdefault(entry.translation, entry)
        yield from first.values()
