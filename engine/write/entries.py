"""What removing and copying owe to a dictionary's entries."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from engine.entries.store import Entries, StoredEntry, entry_languages
from engine.results.reviews import Review
from engine.review.log import PICTURES, Log
from engine.review.standing import standings
from engine.store.records import Records


def keep_translated(records: Records, code: str, words: Collection[str]) -> None:
    """Before these words lose their last picture, record those that have a translation."""
    if words:
        entries = Entries(records, code)
        kept = _translated(Log(records).about(code, words))
        stored = entries.read(kept)
        entries.update({word: stored.get(word, StoredEntry()).restored() for word in kept})


def hide(records: Records, code: str, words: Collection[str] | None) -> None:
    """Take words, or all, out of the dictionary. Their senses and decisions return with them."""
    log, entries = Log(records), Entries(records, code)
    stored = entries.read(words)
    translated = _translated(log.read(code) if words is None else log.about(code, words))
    stored = dict.fromkeys(translated, StoredEntry()) | stored
    # What a removed entry kept out goes with the language.
    gone = StoredEntry(senses=())
    entries.update({w: replace(e, hidden=True) if e.senses else gone for w, e in stored.items()})


def merge_entries(source: Records, destination: Records) -> None:
    """Where both have a word, the destination keeps its own senses and gains the others."""
    for code in entry_languages(source):
        ours, theirs = Entries(destination, code), Entries(source, code).read()
        ours.update({word: _merged(each, theirs[word]) for word, each in ours.read(theirs).items()})


def _translated(reviews: Sequence[Review]) -> set[str]:
    return {
        word
        for target in {each.target for each in reviews} - {PICTURES}
        for word, own in standings(each for each in reviews if each.target == target).items()
        if own.accepted or own.disputed
    }


def _merged(ours: StoredEntry, theirs: StoredEntry) -> StoredEntry:
    gained = [each for each in theirs.senses if not ours.sense(each.id)]
    return StoredEntry(
        (*ours.senses, *gained), {**theirs.sheets, **ours.sheets}, ours.hidden and theirs.hidden
    )
