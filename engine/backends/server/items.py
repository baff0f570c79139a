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
        credited = {
            _key(item.word, item.origin): json.dumps(vars(item)).encode()
            for item in items
            if item.status == Status.STORED and (item.page_url or item.licence or item.author)
        }
        self._records.put(_topic(language), credited)
        super().record(language, items)

    def find(self, language: str, word: str, origin: str) -> Item | None:
        own = super().find(language, word, origin)
        if own and own.content_hash:
            return own
        shared = self._records.get(_topic(language), [_key(word, origin)])
        return next(map(_item, shared.values()), own)

    def everything(self, language: str) -> Iterator[Item]:
        shared = map(_item, self._records.scan(_topic(language)).values())
        return chain(super().everything(language), shared)

    def discard(self, language: str, images: Collection[Removed], words: Iterable[str]) -> None:
        self._records.delete(_topic(language), (_key(each.word, each.origin) for each in images))
        super().discard(language, images, words)

    def discard_language(self, language: str) -> None:
        self._records.clear(_topic(language))
        super().discard_language(language)


def _topic(language: str) -> str:
    return f"credit {language}"


def _key(word: str, origin: str) -> str:
    return json.dumps([word, origin])


def _item(value: bytes) -> Item:
    return Item(**json.loads(value))
