"""What removing, checking and copying owe to a dictionary's entries."""

from collections.abc import Collection
from dataclasses import replace

from engine.entries import prints, respellings, store
from engine.entries.respellings import Respellings
from engine.entries.store import Entries, StoredEntry, entry_languages
from engine.results.entries import FIRST_SENSE
from engine.review.log import PICTURES, Log
from engine.review.standing import standings
from engine.store.records import Records
from engine.store.versions import touch

JSON_TOPICS = f"{store.PREFIX}/", f"{respellings.PREFIX}/"
"""The starts of the topics whose values are JSON."""


def keep_translated(records: Records, code: str, words: Collection[str]) -> None:
    """Before these words lose their last picture, record those that have a translation."""
    reviews = Log(records).about(code, words) if words else []
    translated = {
        word
        for target in {each.target for each in reviews} - {PICTURES}
        for word, own in standings(each for each in reviews if each.target == target).items()
        if own.accepted or own.disputed
    }
    entries = Entries(records, code)
    unrecorded = translated - entries.read(translated).keys()
    entries.write(dict.fromkeys(unrecorded, StoredEntry()))


def forget_language(records: Records, code: str) -> None:
    """People's decisions stay, except on senses that ingesting the words again would not give."""
    log, entries = Log(records), Entries(records, code)
    if words := entries.read():
        log.delete(
            each
            for each in log.read(code)
            if each.from_sheet or (each.translation and each.sense != FIRST_SENSE)
        )
        entries.write(dict.fromkeys(words, StoredEntry(senses=())))
    Respellings(records, code).forget()


def copy_entries(source: Records, destination: Records) -> None:
    """The destination keeps its own senses, and gains the others. Call it after the reviews."""
    for code in entry_languages(source):
        ours, theirs = Entries(destination, code), Entries(source, code).read()
        held = ours.read(theirs)
        ours.write({word: _merged(held.get(word), each) for word, each in theirs.items()})
    for topic in source.topics():
        if topic.startswith((f"{respellings.PREFIX}/", f"{prints.PREFIX}/")):
            values = source.scan(topic)
            had = destination.get(topic, values)
            destination.put(topic, {key: each for key, each in values.items() if key not in had})
    touch_all(destination)


def touch_all(records: Records) -> None:
    """Make readers read every review and entry again, after a write that went round the usual."""
    topics = Log(records).topics() + [Entries(records, c).topic for c in entry_languages(records)]
    for code in {topic.split("/")[1] for topic in topics}:
        touch(records, code, (topic for topic in topics if topic.split("/")[1] == code))


def _merged(ours: StoredEntry | None, theirs: StoredEntry) -> StoredEntry:
    if ours is None:
        return theirs
    gained = [each for each in theirs.senses if not ours.sense(each.id)]
    return replace(ours, senses=(*ours.senses, *gained), sheets={**theirs.sheets, **ours.sheets})
