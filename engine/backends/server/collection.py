"""A language's collection on a server."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from qdrant_client import QdrantClient, models

from engine.arrays import Doubles, Floats, Mask, PointIds
from engine.backends.server.connection import BATCH_BYTES, Connection, batches, one_of
from engine.store.points import Hits, Points, texts
from index_config.schema import CONCRETENESS, HNSW, WORD

# Eight decimals give every float16 back, in half the bytes of Python's own form.
DECIMALS, VALUE_BYTES, QUERY_VALUE_BYTES = 8, 12, 25
IDS_PER_REQUEST, WORDS_PER_REQUEST, REQUESTS_AT_ONCE = 10_000, 256, 8
# Qdrant fills groups from five searches of `limit` points, so a wide limit finds more at once.
GROUP_LIMIT = 4096
_EXACT = models.SearchParams(exact=True, quantization=models.QuantizationSearchParams(ignore=True))


class ServerCollection:
    def __init__(self, connection: Connection, language: str, dimension: int) -> None:
        self._connection, self._dimension = connection, dimension
        self._name = connection.place.collection(language)
        self._page = max(1, BATCH_BYTES // (VALUE_BYTES * dimension + 1000))

    def exists(self) -> bool:
        return self._connection.exists(self._name)

    def ensure(self) -> None:
        indexes = {
            WORD: models.KeywordIndexParams(
                type=models.KeywordIndexType.KEYWORD, enable_hnsw=False
            ),
            CONCRETENESS: models.FloatIndexParams(
                type=models.FloatIndexType.FLOAT, enable_hnsw=False
            ),
        }
        self._connection.ensure(
            self._name,
            indexes,
            vectors_config=models.VectorParams(
                size=self._dimension, distance=models.Distance.DOT, datatype=models.Datatype.FLOAT16
            ),
            hnsw_config=models.HnswConfigDiff(
                m=HNSW.m, ef_construct=HNSW.ef_construct, full_scan_threshold=HNSW.exhaustive_kb
            ),
            quantization_config=models.ScalarQuantization(
                scalar=models.ScalarQuantizationConfig(type=models.ScalarType.INT8)
            ),
        )

    def drop(self) -> None:
        if self.exists():
            self._connection.call(lambda client: client.delete_collection(self._name))

    def has(self, ids: PointIds) -> Mask:
        found = [record.id for page in self._retrieve(ids, False) for record in page]
        return np.isin(ids, np.array(found, np.uint64))

    def upsert(self, points: Points) -> None:
        payloads = points.payloads()
        sizes = [VALUE_BYTES * self._dimension + len(json.dumps(each)) + 32 for each in payloads]
        for rows in batches(range(len(points)), sizes.__getitem__):
            batch = models.Batch.model_construct(
                ids=points.ids[rows].tolist(),
                vectors=points.vectors[rows].astype(np.float64).round(DECIMALS).tolist(),
                payloads=[payloads[row] for row in rows],
            )
            self._connection.write(QdrantClient.upsert, self._name, points=batch)

    def delete(self, ids: PointIds) -> None:
        for page in _pages(ids, IDS_PER_REQUEST):
            self._connection.write(QdrantClient.delete, self._name, points_selector=page)

    def set_concreteness(self, ids: PointIds, values: Doubles) -> None:
        for value in np.unique(values).tolist():
            for page in _pages(ids[values == value], IDS_PER_REQUEST):
                self._connection.write(
                    QdrantClient.set_payload, self._name, payload={CONCRETENESS: value}, points=page
                )

    def words(self) -> list[str]:
        return self._connection.values(self._name, WORD)

    def read(self, words: Sequence[str]) -> Points:
        return self._points(self._scroll(words))

    def purge(self, words: Sequence[str]) -> Counter[str]:
        """Delete the damaged points of these words, and count them."""
        counts: Counter[str] = Counter()
        for page in self._scroll(words):
            sound = set(Points.salvaged(page, self._dimension).ids.tolist())
            if damaged := [record for record in page if record.id not in sound]:
                ids = [record.id for record in damaged]
                self._connection.write(QdrantClient.delete, self._name, points_selector=ids)
                counts.update(str((record.payload or {}).get(WORD)) for record in damaged)
        return counts

    def fetch(self, ids: PointIds) -> Points:
        return self._points(self._retrieve(ids, True))

    def search(self, vectors: Floats, limit: int, min_concreteness: float | None) -> Hits:
        concrete = None
        if min_concreteness is not None:
            at_least = models.Range(gte=min_concreteness)
            concrete = models.Filter(must=[models.FieldCondition(key=CONCRETENESS, range=at_least)])
        params = models.SearchParams(
            hnsw_ef=limit, quantization=models.QuantizationSearchParams(rescore=False)
        )
        requests = (
            models.QueryRequest(
                query=vector, limit=limit, filter=concrete, params=params, with_payload=[WORD]
            )
            for vector in vectors.tolist()
        )
        replies = [
            reply.points
            for batch in batches(requests, lambda _: QUERY_VALUE_BYTES * self._dimension + 1000)
            for reply in self._call(QdrantClient.query_batch_points, requests=batch)
        ]
        words = [hit.payload[WORD] for reply in replies for hit in reply]
        return replace(Hits.of(replies), words=words)

    def best(self, vectors: Floats, words: Sequence[str]) -> Floats:
        """Each word's greatest product with each vector, computed exactly on the server."""
        with ThreadPoolExecutor(REQUESTS_AT_ONCE, "pictolex-rescore") as pool:
            columns = list(pool.map(partial(self._best, words), vectors.tolist()))
        return np.array(columns, np.float32).T

    def build_index(self) -> None:
        """A server builds its graph in the background, and searches all points meanwhile."""

    def close(self) -> None:
        """The connection is the index's."""

    def _best(self, words: Sequence[str], vector: list[float]) -> list[float]:
        found: dict[str, float] = {}
        for some in _pages(texts(words), WORDS_PER_REQUEST):
            while missing := [word for word in some if word not in found]:
                groups = self._call(
                    QdrantClient.query_points_groups,
                    group_by=WORD,
                    query=vector,
                    query_filter=one_of(WORD, missing),
                    search_params=_EXACT,
                    limit=GROUP_LIMIT,
                    group_size=1,
                    with_payload=False,
                ).groups
                # A word that was removed a moment ago matches nothing.
                found |= {str(group.id): group.hits[0].score for group in groups} or dict.fromkeys(
                    missing, -1.0
                )
        return [found[word] for word in words]

    def _scroll(self, words: Sequence[str]) -> Iterator[list[models.Record]]:
        for some in _pages(texts(words), WORDS_PER_REQUEST):
            yield from self._connection.scroll(
                self._name, self._page, scroll_filter=one_of(WORD, some), with_vectors=True
            )

    def _retrieve(self, ids: PointIds, whole: bool) -> Iterator[list[models.Record]]:
        for page in _pages(ids, self._page if whole else IDS_PER_REQUEST):
            yield self._call(
                QdrantClient.retrieve, ids=page, with_payload=whole, with_vectors=whole
            )

    def _points(self, pages: Iterator[list[models.Record]]) -> Points:
        parts = [Points.of(page, self._dimension) for page in pages]
        return Points.join(parts or [Points.of([], self._dimension)])

    def _call(self, method: Any, **arguments: Any) -> Any:
        return self._connection.call(partial(method, collection_name=self._name, **arguments))


def _pages(values: np.ndarray[Any, Any], size: int) -> Iterator[list[Any]]:
    return (values[start : start + size].tolist() for start in range(0, len(values), size))
