"""The decisions, one record each.

A record is never rewritten, so people who review at once cannot lose each other's work, and to undo
a decision is to delete it. A topic holds a share of the words, which keeps one word's read small.
"""

import json
import re
import secrets
import time
from collections.abc import Iterable
from datetime import UTC, datetime

from engine.results.reviews import Review, Verdict
from engine.store.records import Records
from index_config.errors import DamageError, InputError
from index_config.words import word_hash

PREFIX, SHARDS = "review", 32
PICTURES = ""
"""The target of a decision that is about a picture."""
# Microseconds, the word's shard, and chance.
_ID = re.compile("(?P<time>[0-9a-f]{13})(?P<shard>[0-9a-f]{2})[0-9a-f]{5}")


class Log:
    def __init__(self, records: Records) -> None:
        self._records = records

    def add(
        self, verdict: Verdict, source: str, target: str, word: str, rating: float, **about: str
    ) -> Review:
        # The latest decision stands, even if the clock that stamped an earlier one was ahead.
        earlier = (int(each.id[:13], 16) + 1 for each in self.of_word(source, target, word))
        stamp = max([time.time_ns() // 1000, *earlier])
        key = f"{stamp:013x}{_shard(word)}{secrets.randbits(20):05x}"
        now = datetime.now(UTC).isoformat(timespec="seconds")
        review = Review(key, now, verdict.value, source, word, rating, target, **about)
        self._records.put(_topic(review), {key: json.dumps(vars(review)).encode()})
        return review

    def of_word(self, source: str, target: str, word: str) -> list[Review]:
        shard = self._read([f"{PREFIX}/{source}/{target}/{_shard(word)}"])
        return [each for each in shard if each.word == word]

    def read(self, source: str | None = None, *targets: str) -> list[Review]:
        """Oldest first. Without a source, or without targets, all are read."""
        return self._read(
            topic
            for topic, (own_source, own_target, _) in self._topics().items()
            if source in (None, own_source) and (not targets or own_target in targets)
        )

    def undo(self, key: str | None) -> Review:
        review = self._latest() if key is None else self._find(key)
        self._records.delete(_topic(review), [review.id])
        return review

    def _latest(self) -> Review:
        if not (reviews := self.read()):
            raise InputError("There is no decision to undo.")
        return reviews[-1]

    def _find(self, key: str) -> Review:
        parts = _ID.fullmatch(key)
        for topic, (_, _, shard) in self._topics().items():
            if parts and shard == parts["shard"] and (found := self._records.get(topic, [key])):
                return _parsed([found[key]])[0]
        raise InputError(f'There is no decision "{key}". It may have been undone already.')

    def _topics(self) -> dict[str, list[str]]:
        own = (topic for topic in self._records.topics() if topic.startswith(f"{PREFIX}/"))
        return {topic: topic.split("/")[1:] for topic in own}

    def _read(self, topics: Iterable[str]) -> list[Review]:
        found = sorted(item for topic in topics for item in self._records.scan(topic).items())
        return _parsed(record for _, record in found)


def _parsed(records: Iterable[bytes]) -> list[Review]:
    try:
        return [Review(**each) for each in json.loads(b"[%b]" % b",".join(records))]
    except (ValueError, TypeError):
        raise DamageError("A stored review is damaged") from None


def _shard(word: str) -> str:
    return f"{word_hash(word) % SHARDS:02x}"


def _topic(review: Review) -> str:
    return f"{PREFIX}/{review.source}/{review.target}/{_shard(review.word)}"
