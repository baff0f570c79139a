"""One contract for every implementation of `Collection`. QDRANT_URL names a real server."""

import numpy as np
import pytest

from engine.arrays import unit_rows
from engine.backends.folder import edge
from engine.backends.folder.edge import EdgeCollection, create_collection
from engine.backends.folder.edge_process import EdgeProcess
from engine.backends.server.collection import ServerCollection
from engine.backends.server.connection import Connection
from engine.store.points import Points, texts
from index_config.errors import IndexBusyError, StoreError
from index_config.place import ServerPlace
from index_config.schema import HnswPreset

DIMENSION = 1024  # So that 1,300 points take several pages.
WORDS = ["cat", "null", 'a "b"\tc', "قطة", "../x"]


def open_edge(path, dimension):
    if not path.exists():
        create_collection(path, dimension)
    return EdgeCollection(path, dimension)


@pytest.fixture(params=[open_edge, EdgeProcess, ServerCollection])
def opener(request, tmp_path):
    if request.param is not ServerCollection:
        return lambda: request.param(tmp_path / "qdrant", DIMENSION)
    place = ServerPlace.parse(request.getfixturevalue("server_url"))

    def opened():
        collection = ServerCollection(Connection(place), "en", DIMENSION)
        collection.ensure()
        return collection

    return opened


def some_points(count):
    random = np.random.default_rng(0)
    numbers = np.arange(count)
    return Points(
        ids=random.integers(0, 2**64, count, np.uint64),
        words=texts(WORDS)[numbers % len(WORDS)],
        vectors=unit_rows(random.standard_normal((count, DIMENSION))).astype(np.float16),
        hashes=random.integers(0, 256, (count, 16), np.uint8),
        ranks=numbers,
        origins=texts([f"origin {n}" for n in numbers]),
        concreteness=1.1 + numbers % len(WORDS) * 0.73,
    )


def assert_same(found, expected):
    for name, column in vars(expected.by_word()[0]).items():
        np.testing.assert_array_equal(getattr(found.by_word()[0], name), column)


def test_points_come_back_bit_for_bit_after_reopening(opener):
    points, collection = some_points(1300), opener()
    collection.upsert(points)
    collection.upsert(points[:10])
    collection.close()
    collection = opener()
    assert sorted(collection.words()) == sorted(WORDS)
    assert_same(collection.read(WORDS), points)
    assert_same(collection.read(["null", "absent"]), points[points.words == "null"])
    assert len(collection.read(["absent"])) == 0
    collection.close()


def test_search_follows_the_filter_deletions_and_new_payloads(opener):
    points, collection = some_points(50), opener()
    collection.upsert(points)
    gone = points.words == "cat"
    collection.delete(points.ids[gone])
    concreteness = np.where(points.words == "null", 4.99, points.concreteness)
    collection.set_concreteness(points.ids[~gone], concreteness[~gone])
    collection.build_index()
    np.testing.assert_array_equal(collection.has(points.ids), ~gone)
    assert "cat" not in collection.words()

    queries = points.vectors[:3].astype(np.float32)
    for least in (None, concreteness[3]):
        allowed = points[~gone & (concreteness >= (least or 0))]
        cosines = queries @ allowed.vectors.T
        hits = collection.search(queries, 4, least)
        assert hits.offsets.tolist() == [0, 4, 8, 12]
        np.testing.assert_array_equal(hits.ids, allowed.ids[np.argsort(-cosines)[:, :4]].ravel())
        np.testing.assert_allclose(hits.scores, -np.sort(-cosines)[:, :4].ravel(), atol=2e-3)
    assert collection.search(queries, 4, 5.0).offsets.tolist() == [0, 0, 0, 0]
    collection.close()


@pytest.mark.parametrize("first", [open_edge, EdgeProcess])
def test_a_second_opener_is_told_that_it_is_busy(first, tmp_path):
    collection = first(tmp_path / "qdrant", DIMENSION)
    collection.words()
    with pytest.raises(IndexBusyError):
        EdgeCollection(tmp_path / "qdrant", DIMENSION)
    collection.close()


def test_the_death_of_an_owner_is_a_clear_error(tmp_path):
    collection = EdgeProcess(tmp_path / "qdrant", DIMENSION)
    collection.words()
    collection._process.kill()
    with pytest.raises(StoreError, match="Qdrant process ended"):
        collection.words()
    collection.abandon()


def test_a_large_ingest_builds_graphs_of_a_bounded_size(tmp_path, monkeypatch):
    monkeypatch.setattr(edge, "HNSW", HnswPreset(m=4, ef_construct=8, exhaustive_kb=100))
    monkeypatch.setattr(edge, "GRAPH_BYTES", 300 * (DIMENSION + edge.POINT_BYTES))
    points, collection = some_points(1800), open_edge(tmp_path / "qdrant", DIMENSION)
    for start in range(0, len(points), 100):
        collection.upsert(points[start : start + 100])
    info = collection._shard.info()
    assert (info.indexed_vectors_count, info.segments_count) == (1800, 6 + 1)
    assert_same(collection.read(WORDS), points)
    collection.close()
