"""A collection in Qdrant Edge: Qdrant's own engine, in this process."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import qdrant_edge as qdrant

from engine.arrays import Doubles, Floats, Mask, PointIds
from engine.backends.folder.edge_process import ADVICE, patiently
from engine.store.points import Hits, Points
from index_config.errors import IndexBusyError, StoreError
from index_config.schema import CONCRETENESS, HNSW, WORD

# Edge speaks in Python floats, 32 bytes each, so vectors cross a page at a time.
PAGE_VALUES, IDS_PER_PAGE = 1 << 20, 100_000
# Building a graph takes memory for each point: a byte a dimension, and this much more.
POINT_BYTES, GRAPH_BYTES = 600, 4_700_000_000


@contextmanager
def _errors() -> Iterator[None]:
    """Edge raises bare `Exception`, or panics; anything more specific is a fault of ours."""
    try:
        yield
    except BaseException as error:
        if type(error) is not Exception and type(error).__name__ != "PanicException":
            raise
        if "WouldBlock" in str(error):
            raise IndexBusyError("Another process holds the Qdrant collection.") from error
        cause = " ".join(str(error).split())[:300].rstrip(".")
        raise StoreError(f"Qdrant failed ({cause}). {ADVICE}") from error


def _points_per_graph(dimension: int) -> int:
    return GRAPH_BYTES // (dimension + POINT_BYTES)


@_errors()
def create_collection(path: Path, dimension: int) -> None:
    """Create it aside and move it into place, so that it exists whole or not at all."""
    scratch = path.with_suffix(".new")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    config = qdrant.EdgeConfig(
        # Vectors are already unit; Cosine would rescale them, and reading back would not be exact.
        vectors=qdrant.EdgeVectorParams(
            dimension, qdrant.Distance.Dot, datatype=qdrant.VectorStorageDatatype.Float16
        ),
        hnsw_config=qdrant.HnswIndexConfig(HNSW.m, HNSW.ef_construct, HNSW.exhaustive_kb),
        quantization_config=qdrant.ScalarQuantizationConfig(
            qdrant.ScalarType.Int8, memory=qdrant.Memory.Cached
        ),
        # Each segment is searched apart, so few large graphs are fastest. Room for some small ones
        # keeps a modest ingest from rebuilding a large one.
        optimizers=qdrant.EdgeOptimizersConfig(
            default_segment_number=4,
            max_segment_size=_points_per_graph(dimension) * dimension * 2 // 1024,
            indexing_threshold=HNSW.exhaustive_kb,
        ),
    )
    shard = qdrant.EdgeShard.create(str(scratch), config)
    indexes: dict[str, Any] = {
        WORD: qdrant.KeywordIndexParams(enable_hnsw=False),
        CONCRETENESS: qdrant.FloatIndexParams(enable_hnsw=False),
    }
    for field, schema in indexes.items():
        shard.update(qdrant.UpdateOperation.create_field_index(field, schema))
    shard.close()
    scratch.rename(path)


class EdgeCollection:
    """Only one process can hold a collection: any other gets `IndexBusyError`."""

    @_errors()
    def __init__(self, path: Path, dimension: int) -> None:
        if not path.is_dir():
            raise StoreError(f"The Qdrant collection at {path} is missing.")
        self._shard = qdrant.EdgeShard.load(str(path))
        self._path, self._dimension = path, dimension
        self._page = max(1, PAGE_VALUES // dimension)
        self._unindexed: int | None = None

    @_errors()
    def has(self, ids: PointIds) -> Mask:
        found = self._shard.retrieve(ids.tolist(), with_payload=False, with_vector=False)
        return np.isin(ids, np.array([record.id for record in found], np.uint64))

    @_errors()
    def upsert(self, points: Points) -> None:
        for start in range(0, len(points), self._page):
            page = points[start : start + self._page]
            vectors = page.vectors.astype(np.float32)
            rows = zip(page.ids.tolist(), vectors, page.payloads(), strict=True)
            batch = [qdrant.Point(key, vector.tolist(), payload) for key, vector, payload in rows]
            self._shard.update(qdrant.UpdateOperation.upsert_points(batch))
            if self._unindexed is None:
                info = self._shard.info()
                self._unindexed = info.points_count - info.indexed_vectors_count - len(page)
            self._unindexed += len(page)
            # Edge starts a new segment only when it indexes the last.
            if self._unindexed >= _points_per_graph(self._dimension):
                self.build_index()

    @_errors()
    def delete(self, ids: PointIds) -> None:
        self._shard.update(qdrant.UpdateOperation.delete_points(ids.tolist()))

    @_errors()
    def set_concreteness(self, ids: PointIds, values: Doubles) -> None:
        for value in np.unique(values).tolist():
            chosen = ids[values == value].tolist()
            self._shard.update(qdrant.UpdateOperation.set_payload(chosen, {CONCRETENESS: value}))

    @_errors()
    def words(self) -> list[str]:
        request = qdrant.FacetRequest(WORD, limit=max(1, self._shard.info().points_count))
        return [str(hit.value) for hit in self._shard.facet(request).hits if hit.count]

    @_errors()
    def read(self, words: Sequence[str]) -> Points:
        chosen = qdrant.Filter([qdrant.FieldCondition(WORD, match=qdrant.MatchAny(list(words)))])
        pages, offset = [], None
        while True:
            request = qdrant.ScrollRequest(offset, self._page, chosen, True, True)
            records, offset = self._shard.scroll(request)
            pages.append(Points.of(records, self._dimension))
            if offset is None:
                return Points.join(pages)

    @_errors()
    def count(self) -> int:
        return self._shard.count(qdrant.CountRequest())

    @_errors()
    def ids(self) -> PointIds:
        pages, offset = [], None
        while True:
            request = qdrant.ScrollRequest(offset, IDS_PER_PAGE, None, False, False)
            records, offset = self._shard.scroll(request)
            found = [record.id for record in records if isinstance(record.id, int)]
            pages.append(np.array(found, np.uint64))
            if offset is None:
                return np.concatenate(pages)

    def salvage(self, ids: PointIds) -> Points:
        """Those of these points that can be read, and are sound."""
        if len(ids) <= self._page:
            with suppress(StoreError), _errors():
                records = self._shard.retrieve(ids.tolist(), with_payload=True, with_vector=True)
                return Points.salvaged(records, self._dimension)
        if len(ids) <= 1:
            return Points.of([], self._dimension)
        return Points.join(list(map(self.salvage, np.array_split(ids, 2))))

    @_errors()
    def search(self, vectors: Floats, limit: int, min_concreteness: float | None) -> Hits:
        concrete = None
        if min_concreteness is not None:
            at_least = qdrant.RangeFloat(gte=min_concreteness)
            concrete = qdrant.Filter([qdrant.FieldCondition(CONCRETENESS, range=at_least)])
        # Hits only propose words, so their quantised scores are good enough.
        params = qdrant.SearchParams(
            hnsw_ef=limit, quantization=qdrant.QuantizationSearchParams(rescore=False)
        )
        requests = [
            qdrant.QueryRequest(
                limit,
                query=qdrant.Query.Nearest(vector),
                filter=concrete,
                params=params,
                with_payload=False,
                with_vector=False,
            )
            for vector in vectors.tolist()
        ]
        return Hits.of(self._shard.query_batch(qdrant.QueryBatchRequest(requests)))

    @_errors()
    def build_index(self) -> None:
        # A build that was killed leaves its half-made segments here.
        for leftover in self._path.glob("temp_segments/*"):
            shutil.rmtree(leftover)
        self._shard.optimize()
        self._unindexed = 0
        self._shard.flush()

    @_errors()
    def close(self) -> None:
        self._shard.close()

    @_errors()
    def settle(self) -> None:
        """Close it so that later openings change no file's contents.

        Each one applies the last operation again, and the first also tidies up after a write.
        """
        self._shard.update(qdrant.UpdateOperation.delete_points([]))
        self._shard.close()
        patiently(lambda: EdgeCollection(self._path, self._dimension)).close()
