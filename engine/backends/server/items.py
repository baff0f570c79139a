"""Statuses stay with the worker. Those that credit a stored image also go to the server."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from engine.backends.server.records import ServerRecords
from engine.results.items import Item, Status
from engine.store.statuses import Items, Removed


class ServerItems(Items):
    def __init__(self, path: Path, records: ServerRecords) -> None:
        super().__init__(path)
        self._records = records

    def record(self, language: str, items: Sequence[Item]) -> None:
        self.share(language, [i for i in items if i.status == Status.STORED and any(i.credit)])
        super().record(language, items)

    def revise(self, language: str, items: Sequence[Item], gone: Sequence[Item]) -> None:
        self._records.delete(_topic(language), (_key(each.word, each.origin) for each in gone))
        super().revise(language, items, gone)

    def share(self, language: str, items: Sequence[Item]) -> None:
        values = {_key(item.word, item.origin): json.dumps(vars(item)).encode() for item in items}
        self._records.put(_topic(language), values)

    def find(self, language: str, word: str, origin: str) -> Item | None:
        """Another worker may have corrected the credit since this one recorded it."""
        return self._shared(language, word, origin) or super().recall(language, word, origin)

    def recall(self, language: str, word: str, origin: str) -> Item | None:
        own = super().recall(language, word, origin)
        return own if own and own.content_hash else self._shared(language, word, origin) or own

    def everything(self, language: str) -> Iterator[Item]:
        shared = map(_item, self._records.scan(_topic(language)).values())
        return chain(super().everything(language), shared)

    def discard(self, language: str, images: Collection[Removed], words: Iterable[str]) -> None:
        hashes = {(_key(each.word, each.origin), each.content_hash) for each in images}
        # An origin that has since given another image keeps that one's credit.
        shared = self._records.get(_topic(language), {key for key, _ in hashes}).items()
        stale = [key for key, value in shared if (key, _item(value).content_hash) in hashes]
        self._records.delete(_topic(language), stale)
        super().discard(language, images, words)

    def discard_language(self, language: str) -> None:
        self._records.clear(_topic(language))
        super().discard_language(language)

    def _shared(self, language: str, word: str, origin: str) -> Item | None:
        shared = self._records.get(_topic(language), [_key(word, origin)])
        return next(map(_item, shared.values()), None)


def _topic(language: str) -> str:
    return f"credit {language}"


def _key(word: str, origin: str) -> str:
    return json.dumps([word, origin])


def _item(value: bytes) -> Item:
    return Item(**json.loads(value))
