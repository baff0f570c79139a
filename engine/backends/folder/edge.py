"""A collection in Qdrant Edge: Qdrant's own engine, in this process."""

import json
import os
import shutil
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import qdrant_edge as qdrant
from filelock import FileLock, Timeout

from engine.arrays import Doubles, Floats, Mask, PointIds
from engine.backends.folder.edge_process import ADVICE
from engine.backends.folder.padding import LOCK, Padding
from engine.store.points import Hits, Points
from index_config.errors import IndexBusyError, StoreError
from index_config.layout import write_atomically
from index_config.schema import CONCRETENESS, HNSW, WORD

# Edge speaks in Python floats, 32 bytes each, so vectors cross a page at a time.
PAGE_VALUES, IDS_PER_PAGE = 1 << 20, 100_000
# Building a graph takes memory for each point: at most a byte a dimension, and this much more.
POINT_BYTES, GRAPH_BYTES = 600, 4_700_000_000
# The log keeps its last files, each of which has room for at least one request.
LOG_OPTIONS = {"segment_capacity": 1 << 20, "segment_queue_len": 0, "retain_closed": 1}
REQUEST_VALUES = 1 << 18
BUSY = "Another process holds the Qdrant collection."


@contextmanager
def _errors() -> Iterator[None]:
    """Edge raises bare `Exception`, or panics; anything more specific is a fault of ours."""
    try:
        yield
    except BaseException as error:
        if type(error) is not Exception and type(error).__name__ != "PanicException":
            raise
        if "WouldBlock" in str(error):
            raise IndexBusyError(BUSY) from error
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
    # Whatever is not cold is read whole as the collection opens.
    cold = qdrant.Memory.Cold
    config = qdrant.EdgeConfig(
        # Vectors are already unit; Cosine would rescale them, and reading back would not be exact.
        vectors=qdrant.EdgeVectorParams(
            dimension,
            qdrant.Distance.Dot,
            datatype=qdrant.VectorStorageDatatype.Float16,
            memory=cold,
        ),
        hnsw_config=qdrant.HnswIndexConfig(
            HNSW.m, HNSW.ef_construct, HNSW.exhaustive_kb, memory=cold
        ),
        # Half the size of int8, and closer for vectors that lie in a cone, as a model's do.
        quantization_config=qdrant.TurboQuantQuantizationConfig(
            bits=qdrant.TurboQuantBitSize.Bits4, memory=cold
        ),
        id_tracker_memory=cold,
        # Each segment is searched apart, so few large graphs are fastest. Room for some small ones
        # keeps a modest ingest from rebuilding a large one.
        optimizers=qdrant.EdgeOptimizersConfig(
            default_segment_number=4,
            max_segment_size=_points_per_graph(dimension) * dimension * 2 // 1024,
            indexing_threshold=HNSW.exhaustive_kb,
        ),
    )
    qdrant.EdgeShard.create(str(scratch), config).close()
    # Edge reads the log's options from this file, and its Python classes have no place for them.
    # Given that file alone, it makes the rest again.
    stored = scratch / "edge_config.json"
    settings = json.loads(stored.read_bytes()) | {"wal_options": LOG_OPTIONS}
    shutil.rmtree(scratch)
    scratch.mkdir()
    write_atomically(stored, json.dumps(settings).encode())
    shard = qdrant.EdgeShard.load(str(scratch))
    indexes: dict[str, Any] = {
        WORD: qdrant.KeywordIndexParams(enable_hnsw=False, memory=cold),
        CONCRETENESS: qdrant.FloatIndexParams(enable_hnsw=False, memory=cold),
    }
    for field, schema in indexes.items():
        shard.update(qdrant.UpdateOperation.create_field_index(field, schema))
    shard.close()
    scratch.rename(path)


class _Hold:
    """A collection's shard, with the lock under which its files have their full lengths."""

    def __init__(self, path: Path) -> None:
        self._path, self._process = path, os.getpid()
        self._lock = FileLock(path / LOCK, thread_local=False)
        try:
            self._lock.acquire(0)
        except Timeout:
            raise IndexBusyError(BUSY) from None
        try:
            self._folder, self._padding = path.stat(), Padding.read(path)
            self._padding.restore()
            self.shard = qdrant.EdgeShard.load(str(path))
        except BaseException:
            self._lock.release()
            raise

    def settle(self) -> None:
        self.shard.close()
        qdrant.EdgeShard.load(str(self._path)).close()
        self._padding = Padding.record(self._path)

    def release(self) -> None:
        # After a fork, the parent still has the files mapped.
        if self._process != os.getpid():
            return
        try:
            self.shard.close()
            # The index may have been deleted, or another made in its place.
            with suppress(FileNotFoundError):
                if os.path.samestat(self._folder, self._path.stat()):
                    self._padding.cut()
        finally:
            self._lock.release()


class EdgeCollection:
    """Only one process can hold a collection: any other gets `IndexBusyError`."""

    @_errors()
    def __init__(self, path: Path, dimension: int) -> None:
        if not path.is_dir():
            raise StoreError(f"The Qdrant collection at {path} is missing.")
        self._hold = _Hold(path)
        self._shard, self._release = self._hold.shard, weakref.finalize(self, self._hold.release)
        self._path, self._dimension = path, dimension
        self._page = max(1, PAGE_VALUES // dimension)
        self._unindexed: int | None = None
        self._has_graph = self._shard.info().indexed_vectors_count > 0

    @_errors()
    def has(self, ids: PointIds) -> Mask:
        found = self._shard.retrieve(ids.tolist(), with_payload=False, with_vector=False)
        return np.isin(ids, np.array([record.id for record in found], np.uint64))

    @_errors()
    def upsert(self, points: Points) -> None:
        step = max(1, REQUEST_VALUES // self._dimension)
        for start in range(0, len(points), step):
            page = points[start : start + step]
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
        # Hits only propose words, so their quantised scores are good enough. A collection that is
        # too small for a graph can afford the true ones.
        quantised = qdrant.QuantizationSearchParams(ignore=not self._has_graph, rescore=False)
        params = qdrant.SearchParams(hnsw_ef=limit, quantization=quantised)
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
        self._unindexed, self._has_graph = 0, self._shard.info().indexed_vectors_count > 0
        self._shard.flush()

    @_errors()
    def close(self) -> None:
        self._release()

    @_errors()
    def settle(self) -> None:
        """Close it so that later openings change no file's contents.

        Each one applies the last operation again, and the first also tidies up after a write.
        """
        self._shard.update(qdrant.UpdateOperation.delete_points([]))
        self._hold.settle()
        self.close()
