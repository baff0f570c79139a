"""One word as the Review page shows it."""

from dataclasses import dataclass

from engine import Index
from engine.progress import Progress
from engine.results.entries import SenseLookup, WordSense
from engine.results.lookups import Evidence
from engine.results.reviews import Standing
from index_config.errors import ModelError, UnknownLanguageError
from index_config.matching import Spellings

# Glosses may join the guesses from pictures.
GUESSES, MOST_GUESSES, PICTURES_A_GUESS = 5, 7, 3


@dataclass(frozen=True)
class Guess:
    """A `gloss` names what the pictures show, and needs none of its own. `pictures` are the
    content hashes of those of the guess's own that matched best."""

    word: str
    confidence: float
    doubtful: bool
    gloss: bool
    pictures: tuple[str, ...]


@dataclass(frozen=True)
class ReviewSheet:
    """`guesses` and `standings` follow `senses`. `trouble` says why there are no guesses."""

    word: str
    source: str
    target: str
    concreteness: float | None
    senses: tuple[WordSense, ...]
    guesses: tuple[tuple[Guess, ...], ...]
    standings: tuple[Standing, ...]
    trouble: str = ""


def review_sheet(
    index: Index, word: str, source: str, target: str, progress: Progress
) -> ReviewSheet:
    """People can translate where nothing can guess, so that is no failure."""
    entry, code, trouble = index.entry(word, source), index.language_code(target), ""
    try:
        lookups = index.translate_senses(entry.word, source, code, k=GUESSES, progress=progress)
    except UnknownLanguageError:
        lookups = ()
    except ModelError:
        lookups, trouble = (), "There are no guesses, since the model could not be loaded."
    found = {each.sense.id: each for each in lookups if each.word == entry.word}
    standings = index.standings(entry.word, source, code)
    guesses = tuple(_guesses(index, found.get(each.sense), each) for each in standings)
    return ReviewSheet(
        entry.word, entry.lang, code, entry.concreteness, entry.senses, guesses, standings, trouble
    )


def _guesses(index: Index, found: SenseLookup | None, standing: Standing) -> tuple[Guess, ...]:
    if not found or not (lookup := found.lookup):
        return ()
    evidence = index.explain(lookup, sense=found.sense.id).evidence
    pictures = {each.translation: _best_matches(each) for each in evidence}
    # A sheet's "Cow" is the ranking's "cow".
    judged = Spellings(standing.accepted + standing.rejected + standing.disputed, lookup.target)
    return tuple(
        Guess(
            word=next(iter(judged.matching(each.word)), each.word),
            confidence=each.confidence,
            doubtful=each.doubtful,
            gloss=each.gloss,
            pictures=pictures.get(each.word, ()),
        )
        for each in lookup.offered[:MOST_GUESSES]
    )


def _best_matches(evidence: Evidence) -> tuple[str, ...]:
    matches = (match for group in evidence.senses for match in group.matches)
    ranked = sorted(matches, key=lambda match: -match.cosine)
    return tuple(dict.fromkeys(match.nearest.content_hash for match in ranked))[:PICTURES_A_GUESS]
