"""The kinds of record that are part of an index, which copying, checking and removal all honour.

Any other topic is a backend's own, a cache or a plan, and stays where it is.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

from engine.entries import books, prints, respellings, store
from engine.review import log
from engine.store import language_names, ledger
from engine.store.pictures import is_cut_jpeg
from engine.store.records import Records
from engine.store.versions import touch


@dataclass(frozen=True)
class Kind:
    """Its topics begin with `start`. `check` parses the values of one that `is_json`, and asks of
    any other whether it `is_garbled`.

    A copy adds the keys that the destination lacks. If the kind `goes_with_language`, the code
    follows `start`, and removing the language empties the topic.
    """

    start: str
    is_json: bool = False
    goes_with_language: bool = False
    is_garbled: Callable[[bytes], bool] | None = None


KINDS = (
    Kind(f"{log.PREFIX}/", is_json=True),
    Kind(log.REQUESTS),
    Kind(f"{store.PREFIX}/", is_json=True),
    Kind(f"{respellings.PREFIX}/", is_json=True, goes_with_language=True),
    Kind(f"{books.PREFIX}/", is_json=True),
    Kind(f"{prints.PREFIX}/", is_garbled=is_cut_jpeg),
    Kind(ledger.TOPICS, is_garbled=ledger.is_garbled),
    Kind(language_names.TOPIC),
)


def copy_records(source: Records, destination: Records) -> None:
    for topic in source.topics():
        if topic.startswith(tuple(each.start for each in KINDS)):
            values, had = source.scan(topic), destination.scan(topic)
            destination.put(topic, {key: each for key, each in values.items() if key not in had})
    touch_all(destination)


def garbled_records(records: Records) -> dict[str, list[str]]:
    """Their keys, by topic."""
    garbled = {}
    for topic, kind in product(records.topics(), KINDS):
        is_garbled = _is_no_json if kind.is_json else kind.is_garbled
        values = records.scan(topic) if is_garbled and topic.startswith(kind.start) else {}
        if keys := [key for key, value in values.items() if is_garbled and is_garbled(value)]:
            garbled[topic] = keys
    return garbled


def json_topics(records: Records) -> list[str]:
    starts = tuple(each.start for each in KINDS if each.is_json)
    return [topic for topic in records.topics() if topic.startswith(starts)]


def forget_language(records: Records, code: str) -> None:
    for topic in (each.start + code for each in KINDS if each.goes_with_language):
        if keys := list(records.scan(topic)):
            records.delete(topic, keys)
            touch(records, code, [topic])


def touch_all(records: Records) -> None:
    """Make readers read again all that they keep, after a write that went round the usual ones."""
    topics = json_topics(records)
    for code in {topic.split("/")[1] for topic in topics}:
        touch(records, code, (topic for topic in topics if topic.split("/")[1] == code))


def _is_no_json(value: bytes) -> bool:
    try:
        json.loads(value)
    except (ValueError, TypeError):
        return True
    return False
