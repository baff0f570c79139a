"""The decisions, one record each.

No decision rewrites another, so people who review at once cannot lose each other's work, and to
undo one is to delete it. A topic holds a share of the words, which keeps one word's read small.
"""

import json
import re
import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from engine.results.reviews import Review
from engine.review.standing import repeated
from engine.store.records import Records
from engine.store.versions import touch
from index_config.errors import DamageError, InputError
from index_config.words import word_hash

PREFIX, SHARDS = "review", 32
REQUESTS = "review-request"
"""The id of the decision that each request led to, or nothing for one that was withdrawn."""
PICTURES = ""
"""The target of a decision that is about a picture."""
# Microseconds, the shard of the word as it was then spelt, and chance.
_ID = re.compile("(?P<time>[0-9a-f]{13})(?P<shard>[0-9a-f]{2})[0-9a-f]{5}")
# A retry can reach a server's second thread while the first is still storing it.
_deciding = threading.RLock()


class Log:
    def __init__(self, records: Records) -> None:
        self._records = records

    def add(self, draft: Review) -> Review:
        """Store a decision that has no id yet, unless it is a retry or says the same again."""
        with _deciding:
            if stored := self.answer(draft.request_id):
                return stored
            earlier = self.of_word(draft.source, draft.target, draft.word)
            unanswered = (r for r in earlier if r.request_id and r.request_id == draft.request_id)
            review = next(unanswered, None) or repeated(draft, earlier) or stamped(draft, earlier)
            self.put([review])
            if draft.request_id:
                self._records.put(REQUESTS, {draft.request_id: review.id.encode()})
            return review

    def answer(self, request_id: str) -> Review | None:
        """The decision that a request has led to, if it has come before."""
        if (key := self._requested(request_id)) is None:
            return None
        if not (review := self._find(key)):
            raise InputError("That decision has been undone, so it was not stored again.")
        return review

    def put(self, reviews: Iterable[Review]) -> None:
        for topic, own in _by_topic(reviews).items():
            self._records.put(topic, {each.id: json.dumps(vars(each)).encode() for each in own})
            touch(self._records, own[0].source, [topic])

    def delete(self, reviews: Iterable[Review]) -> None:
        for topic, own in _by_topic(reviews).items():
            self._records.delete(topic, [each.id for each in own])
            touch(self._records, own[0].source, [topic])

    def respell(self, source: str, old: str, new: str) -> None:
        """Give a word's decisions to another spelling. They keep their ids."""
        reviews = self.about(source, [old])
        self.put(replace(each, word=new) for each in reviews)
        if _shard(old) != _shard(new):
            self.delete(reviews)

    def of_word(self, source: str, target: str, word: str) -> list[Review]:
        shard = self.of_topics([f"{PREFIX}/{source}/{target}/{_shard(word)}"])
        return [each for each in shard if each.word == word]

    def about(self, source: str, words: Collection[str]) -> list[Review]:
        """Those on the words' pictures, and on their translations into any language."""
        wanted, shards = set(words), set(map(_shard, words))
        found = self.of_topics(each for each in self.topics(source) if each[-2:] in shards)
        return [each for each in found if each.word in wanted]

    def read(self, source: str | None = None, *targets: str) -> list[Review]:
        """Oldest first. Without a source, or without targets, all are read."""
        return self.of_topics(self.topics(source, *targets))

    def topics(self, source: str | None = None, *targets: str) -> list[str]:
        return [
            topic
            for topic in self._records.topics()
            if (parts := topic.split("/"))[0] == PREFIX
            and source in (None, parts[1])
            and (not targets or parts[2] in targets)
        ]

    def of_topics(self, topics: Iterable[str]) -> list[Review]:
        found = sorted(item for topic in topics for item in self._records.scan(topic).items())
        return parsed_reviews(record for _, record in found)

    def undo(self, key: str | None) -> Review:
        with _deciding:
            if not (review := self._latest() if key is None else self._find(key)):
                raise InputError(f'There is no decision "{key}". It may have been undone already.')
            self.delete([review])
            return review

    def withdraw(self, request_id: str) -> Review | None:
        """Undo what a request led to. If it has yet to arrive, it will not be stored."""
        with _deciding:
            key = self._requested(request_id)
            if key is None and not _ID.fullmatch(request_id):
                self._records.put(REQUESTS, {request_id: b""})
                # Its decision may have been stored just before an interruption.
                review = next((each for each in self.read() if each.request_id == request_id), None)
            else:
                review = self._find(request_id if key is None else key)
            self.delete([review] if review else [])
            return review

    def _requested(self, request_id: str) -> str | None:
        found = self._records.get(REQUESTS, [request_id]) if request_id else {}
        return found[request_id].decode(errors="replace") if found else None

    def _latest(self) -> Review:
        if not (reviews := self.read()):
            raise InputError("There is no decision to undo.")
        return reviews[-1]

    def _find(self, key: str) -> Review | None:
        if parts := _ID.fullmatch(key):
            for topic in sorted(self.topics(), key=lambda each: each[-2:] != parts["shard"]):
                if found := self._records.get(topic, [key]):
                    return parsed_reviews(found.values())[0]
        return None


def stamped(draft: Review, earlier: Sequence[Review]) -> Review:
    """With an id after those of the word's `earlier` decisions, even if their clock was ahead."""
    stamp = max([time.time_ns() // 1000, *(int(each.id[:13], 16) + 1 for each in earlier)])
    key = f"{stamp:013x}{_shard(draft.word)}{secrets.randbits(20):05x}"
    return replace(draft, id=key, time=datetime.now(UTC).isoformat(timespec="seconds"))


def is_review_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def parsed_reviews(records: Iterable[bytes]) -> list[Review]:
    try:
        return [Review(**each) for each in json.loads(b"[%b]" % b",".join(records))]
    except (ValueError, TypeError):
        raise DamageError("A stored review is damaged") from None


def _shard(word: str) -> str:
    return f"{word_hash(word) % SHARDS:02x}"


def _by_topic(reviews: Iterable[Review]) -> dict[str, list[Review]]:
    topics = defaultdict(list)
    for each in reviews:
        topics[f"{PREFIX}/{each.source}/{each.target}/{_shard(each.word)}"].append(each)
    return topics
