"""What a folder's collection takes on disk, and what opening it and a small write read."""

import gc
import json
import re
import shutil
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from engine import Index
from engine.backends.folder import edge, seal
from engine.backends.folder.edge import EdgeCollection, create_collection
from engine.backends.folder.padding import BLOCK_BYTES, LENGTHS, Padding, files_of
from engine.backends.folder.seal import Seal
from engine.pack.segment import Segment
from engine.results.items import Item, Status
from engine.store.records import FileRecords
from engine.store.statuses import Items, Removed
from index_config.errors import IndexBusyError
from index_config.schema import HnswPreset
from tests.engine.backends.test_store import DIMENSION, WORDS, assert_same, some_points
from tests.support import add, clustered_words, oracle
from tests.support.damage import clone

POINTS = some_points(2000)


def apparent(folder):
    return sum(each.stat().st_size for each in files_of(folder).values())


@pytest.fixture(scope="module")
def graphed(tmp_path_factory):
    path = tmp_path_factory.mktemp("graphed") / "qdrant"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(edge, "HNSW", HnswPreset(m=4, ef_construct=8, exhaustive_kb=100))
        create_collection(path, DIMENSION)
    collection = EdgeCollection(path, DIMENSION)
    collection.upsert(POINTS)
    collection.build_index()
    collection.settle()
    return path


@pytest.fixture
def path(graphed, tmp_path):
    return clone(graphed, tmp_path / "qdrant")


def test_a_small_index_stays_small_through_an_archive_and_lookups(index, tmp_path):
    words = clustered_words("en", [6] * 40, 64, seed=0)
    add(index, "en", words)
    archive = shutil.make_archive(tmp_path / "packed", "zip", index.place)
    shutil.unpack_archive(archive, place := tmp_path / "unpacked")
    assert (size := apparent(place)) < 3e6
    with Index(place) as copy:
        lookup = copy.translate("en0", "en", "en", k=99, method="avgmax", search="neighbours")
        assert lookup.search == "neighbours"
        oracle.assert_best(lookup, oracle.scores(words["en0"], words), 99)
    assert apparent(place) == size
    assert Index(place).check().findings == ()


def test_the_log_is_on_and_keeps_only_the_last_requests(graphed):
    assert 0 < apparent(graphed / "wal") < POINTS.vectors.nbytes


def test_a_seal_holds_whether_the_collection_is_open_closed_or_dropped(path):
    sealed, size = Seal.of(path, pristine=True), apparent(path)
    collection = EdgeCollection(path, DIMENSION)
    with pytest.raises(IndexBusyError):
        EdgeCollection(path, DIMENSION)
    assert_same(collection.read(WORDS), POINTS)
    assert apparent(path) > 5 * size
    assert sealed.broken(path, thorough=True) is None
    del collection
    gc.collect()
    assert apparent(path) == size
    assert sealed.broken(path, thorough=True) is None


def test_padding_neither_hides_a_truncation_nor_cuts_off_data(path):
    sealed, padding = Seal.of(path, pristine=True), Padding.read(path)
    name, (cut, full) = next(each for each in padding.lengths.items() if each[1][0] > BLOCK_BYTES)
    padding.restore()
    with (path / name).open("r+b") as file:
        file.seek(full - 1)
        file.write(b"!")
    padding.cut()
    assert (path / name).stat().st_size == full
    with (path / name).open("r+b") as file:
        file.truncate(cut - BLOCK_BYTES)
    padding.restore()
    assert (path / name).stat().st_size == cut - BLOCK_BYTES
    assert sealed.broken(path) == name


def test_lengths_change_no_file_outside_the_collection(path):
    (outside := path.parent / "notes").write_bytes(b"mine")
    (path / LENGTHS).write_text(json.dumps({"../notes": [4, 99], str(outside): [4, 99]}))
    Padding.read(path).restore()
    assert outside.read_bytes() == b"mine"


def test_a_reader_leaves_alone_a_collection_that_took_its_place(graphed, path):
    old = EdgeCollection(path, DIMENSION)
    path.rename(path.with_name("old"))
    with closing(EdgeCollection(clone(graphed, path), DIMENSION)):
        size = apparent(path)
        old.close()
        assert apparent(path) == size


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_opening_reads_no_vectors(path):
    with closing(EdgeCollection(path, DIMENSION)):
        maps = Path("/proc/self/smaps").read_text()
    for name in ("matrix.dat", "quantized.data"):
        pattern = rf"{re.escape(str(path))}\S*/{name}\n(?:.*\n)*?Rss: +(\d+) kB"
        size = next(path.rglob(name)).stat().st_size
        assert 1024 * max(map(int, re.findall(pattern, maps))) < size / 4


def test_a_small_write_is_sealed_without_reading_the_other_points(path, monkeypatch):
    before, summed, checksum = Seal.of(path, pristine=True), [], seal._checksum
    collection = EdgeCollection(path, DIMENSION)
    collection.delete(POINTS.ids[:3])
    collection.set_concreteness(POINTS.ids[3:6], np.full(3, 4.5))
    collection.upsert(replace(POINTS[6:9], ranks=np.arange(3)))
    collection.build_index()
    collection.settle()
    monkeypatch.setattr(seal, "_checksum", lambda file: summed.append(file) or checksum(file))
    after = Seal.of(path, False, before)
    large = next(path.rglob("matrix.dat")).parents[1]
    assert not {each.name for each in summed if large in each.parents} & {
        "matrix.dat",
        "quantized.data",
        "page_0.dat",
        "point_to_values.bin",
    }
    assert after == Seal.of(path, False)


@pytest.mark.parametrize(("dimension", "distinct"), [(3, 300), (4097, 40), (100, 1)])
def test_a_graph_takes_any_dimension_and_copies(tmp_path, monkeypatch, dimension, distinct):
    monkeypatch.setattr(edge, "HNSW", HnswPreset(m=8, ef_construct=32, exhaustive_kb=1))
    vectors = np.random.default_rng(0).standard_normal((distinct, dimension))
    vectors = vectors.repeat(max(1, 40 // distinct), axis=0)
    points = replace(POINTS[: len(vectors)], vectors=oracle.unit(vectors).astype(np.float16))
    create_collection(tmp_path / "qdrant", dimension)
    with closing(EdgeCollection(tmp_path / "qdrant", dimension)) as collection:
        collection.upsert(points)
        collection.build_index()
        assert collection._has_graph
        hits = collection.search(points.vectors[:5].astype(np.float32), 40, None)
        assert_same(collection.read(WORDS), points)
    best = hits.offsets[:-1]
    rows = [points.ids.tolist().index(each) for each in hits.ids[best].tolist()]
    cosines = (oracle.unit(vectors[rows]) * oracle.unit(vectors[:5])).sum(axis=1)
    np.testing.assert_allclose(cosines, 1, atol=0.05)
    np.testing.assert_allclose(hits.scores[best], 1, atol=0.1)


def test_a_words_statuses_are_found_and_forgotten_without_reading_the_others(tmp_path):
    blank = dict.fromkeys(["cause", "page_url", "licence", "author"], "") | {"retryable": False}
    rows = [
        Item(
            f"w{n // 2}",
            origin=f"at {n}",
            rank=n,
            content_hash=f"{n}",
            status=Status.STORED,
            **blank,
        )
        for n in range(4000)
    ]
    with closing(Items(tmp_path / "items.sqlite")) as items:
        items.record("en", rows)
        steps = []
        items._connection.set_progress_handler(lambda: steps.append(1), 10)
        assert items.of_words("en", ["w9", "w1"]) == [*rows[2:4], *rows[18:20]]
        items.discard("en", [Removed("w1", "2", "at 2")], ["w9"])
        assert list(items.each("en", "w1")) == [rows[3]]
        assert items.words_from("en", "at 3999") == {"w1999"}
        assert len(steps) < 100
        assert list(items.each("en")) == [*rows[:2], *rows[3:18], *rows[20:]]


def test_deleted_records_give_their_room_back(tmp_path):
    with closing(FileRecords(file := tmp_path / "records.sqlite")) as records:
        records.put("notes", {"large": b"x" * 3_000_000, "small": b"kept"})
        records.delete("notes", ["large"])
    assert file.stat().st_size < 100_000
    with closing(sqlite3.connect(file)) as connection:
        assert connection.execute("SELECT value FROM records").fetchall() == [(b"kept",)]


def test_removing_an_image_by_its_origin_reads_only_its_words_vectors(index, monkeypatch):
    add(index, "en", clustered_words("en", [6] * 40, 64, seed=0))
    add(index, "en", clustered_words("new", [3] * 2, 64, seed=1))
    first, *rest = index.entries("en7", "en")[0].images
    read, points = set(), Segment.points

    def noted(self, words, most):
        read.update(self.words[word] for word in words)
        return points(self, words, most)

    monkeypatch.setattr(Segment, "points", noted)
    index.remove_image(f" {first.origin} ")
    assert "en7" in read
    assert read <= {"en7", "new0", "new1"}
    assert list(index.entries("en7", "en")[0].images) == rest
