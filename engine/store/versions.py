"""A token for each of a language's topics that changes with it, so that readers can keep it."""

import secrets
from collections.abc import Iterable

from engine.store.records import Records

PREFIX = "version"


def touch(records: Records, language: str, topics: Iterable[str]) -> None:
    """Call it after the topics are written."""
    if tokens := {topic: secrets.token_hex(8).encode() for topic in topics}:
        records.put(f"{PREFIX}/{language}", tokens)


def versions(records: Records, language: str) -> dict[str, bytes]:
    """Call it before the topics are read. One that only format 1 has written has none."""
    return records.scan(f"{PREFIX}/{language}")
