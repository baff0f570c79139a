"""Statuses are written before their images, so one is believed only once its image is published."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from engine.pack.catalogue import Catalogue
from engine.results.items import Item, Status
from engine.store.points import hex_list

WORDS_REMEMBERED = 4096


def with_pending(items: Iterable[Item], catalogue: Catalogue | None) -> Iterator[Item]:
    @lru_cache(WORDS_REMEMBERED)
    def published(word: str) -> set[str]:
        if catalogue is None or word not in catalogue.slots:
            return set()
        return set(hex_list(catalogue.hashes(catalogue.slots[word])))

    for item in items:
        arrived = not item.is_indexed or item.content_hash in published(item.word)
        yield item if arrived else replace(item, status=Status.PENDING.value)
