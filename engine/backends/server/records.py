"""An index's records, as points without vectors in one more collection."""

import json
import uuid
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from qdrant_client import QdrantClient, models

from engine.backends.server.connection import Connection, batches, one_of
from engine.store.records import version_of
from index_config.schema import content_hash

TOPIC, KEY, VALUE, VERSION = "topic", "key", "value", "version"
VALUES_PER_READ, KEYS_PER_READ = 500, 10_000
_INDEXES = {TOPIC: models.PayloadSchemaType.KEYWORD}


class ServerRecords:
    """The collection appears with the first record."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._name = connection, connection.place.collection()
        self._found = self._ensured = False

    def get(self, topic: str, keys: Iterable[str]) -> dict[str, bytes]:
        ids = [_id(topic, key) for key in keys]
        found: dict[str, bytes] = {}
        for start in range(0, len(ids) if self._exists() else 0, VALUES_PER_READ):
            page = ids[start : start + VALUES_PER_READ]
            request = partial(QdrantClient.retrieve, collection_name=self._name, ids=page)
            payloads: list[Any] = [record.payload for record in self._connection.call(request)]
            found |= {each[KEY]: b64decode(each[VALUE]) for each in payloads}
        return found

    def scan(self, topic: str) -> dict[str, bytes]:
        return {key: b64decode(value) for key, value in self._each(topic, VALUE, VALUES_PER_READ)}

    def versions(self, topic: str) -> dict[str, str]:
        """Each key, and `version_of` its value."""
        return dict(self._each(topic, VERSION, KEYS_PER_READ))

    def has_any(self, topic: str) -> bool:
        return next(self._each(topic, VERSION, 1), None) is not None

    def put(self, topic: str, values: Mapping[str, bytes], *, replace: bool = True) -> None:
        if values and not self._ensured:
            self._connection.ensure(self._name, _INDEXES, vectors_config={})
            self._found = self._ensured = True
        mode = None if replace else models.UpdateMode.INSERT_ONLY
        sized = batches(values, lambda key: 2 * len(values[key]) + 12 * len(topic + key) + 200)
        for keys in sized:
            points = [_point(topic, key, values[key]) for key in keys]
            self._connection.write(QdrantClient.upsert, self._name, points=points, update_mode=mode)

    def delete(self, topic: str, keys: Iterable[str]) -> None:
        for ids in batches((_id(topic, key) for key in keys), lambda _: 40):
            if self._exists():
                self._connection.write(QdrantClient.delete, self._name, points_selector=ids)

    def clear(self, topic: str) -> None:
        if self._exists():
            self._connection.write(
                QdrantClient.delete, self._name, points_selector=one_of(TOPIC, [topic])
            )

    def topics(self) -> list[str]:
        return sorted(self._connection.values(self._name, TOPIC)) if self._exists() else []

    def close(self) -> None:
        self._found = self._ensured = False

    def _exists(self) -> bool:
        self._found = self._found or self._connection.exists(self._name)
        return self._found

    def _each(self, topic: str, field: str, page: int) -> Iterator[tuple[str, str]]:
        if self._exists():
            options = {"scroll_filter": one_of(TOPIC, [topic]), "with_payload": [KEY, field]}
            for records in self._connection.scroll(self._name, page, **options):
                payloads: list[Any] = [record.payload for record in records]
                yield from ((each[KEY], each[field]) for each in payloads)


def _id(topic: str, key: str) -> str:
    return str(uuid.UUID(bytes=content_hash(json.dumps([topic, key]).encode())))


def _point(topic: str, key: str, value: bytes) -> models.PointStruct:
    payload = {TOPIC: topic, KEY: key, VALUE: b64encode(value).decode(), VERSION: version_of(value)}
    return models.PointStruct(id=_id(topic, key), vector={}, payload=payload)
