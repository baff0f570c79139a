"""Damage is never spread: it ends in the original answers, or in a message that names the loss.

The sweep gives each kind of file one seeded kind of damage. PICTOLEX_SWEEP=all gives it them all,
and adds Qdrant's files with no seal, which is how format 1 has them.
"""

import json
import os
import re
import sqlite3
import tarfile
import zlib
from contextlib import closing
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from PIL import Image
from qdrant_client import models

from engine import Index, PictolexError
from engine.backends.folder import edge, edge_process
from engine.backends.folder.edge import EdgeCollection
from engine.backends.folder.seal import Seal
from engine.backends.server.connection import one_of
from engine.concreteness.trained import Features, TrainedRater
from engine.embed.images.decode import make_thumbnail
from engine.pack import columns
from engine.perceptron import Perceptron
from engine.store.pictures import FilePictures
from index_config.errors import DamageError, IndexFormatError, StoreError
from index_config.schema import HnswPreset
from ingest import Folder, Vectors
from tests.support import ROOT, add, clustered_words, oracle, run, write_folder, write_vectors
from tests.support.damage import clone, delete, empty, files_holding, truncate, zero

ENGLISH = clustered_words("en", [6] * 40, 64, seed=0)
QUERY = clustered_words("en", [6], 64, seed=9)
THOROUGH = os.environ.get("PICTOLEX_SWEEP") == "all"
WORD_BYTES = 6 * 64 * 2


class Blocks:
    """A synthetic model: the colours of a test picture's sixteen blocks."""

    name = "blocks"

    def embed(self, images):
        return [np.asarray(each.resize((4, 4), 0), float).ravel() - 100 for each in images]

    def embed_text(self, texts):
        return [
            np.random.default_rng(zlib.crc32(each.encode())).standard_normal(48) for each in texts
        ]


def rater(dimension, seed=0):
    """An untrained perceptron is a rater too, and is quick to make."""
    weights = np.random.default_rng(seed).standard_normal((2 * dimension, 4))
    perceptron = Perceptron(weights, np.zeros(4), np.full(4, 0.2), np.array(2.0))
    return TrainedRater({Features.IMAGES: perceptron})


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """An index with every kind of file, and its pictures."""
    root = tmp_path_factory.mktemp("whole")
    words = {f"w{n}": range(4 * n, 4 * n + 4) for n in range(16)}
    collection = root / "index/languages/en/qdrant"
    with Index(root / "index", model=Blocks()) as index, pytest.MonkeyPatch.context() as patch:
        with index._writing() as writer:
            writer.create("blocks", 48)
        # So that these few images get a graph, as a large language's do.
        patch.setattr(edge, "HNSW", HnswPreset(4, 8, exhaustive_kb=4))
        collection.parent.mkdir(parents=True)
        index._backend.journal("en")
        edge.create_collection(collection, 48)
        Seal.of(collection, pristine=True).write(collection)
        index.ingest(Folder(write_folder(root / "pictures", words)), "en")
        with index._writing() as writer:
            writer.adopt(rater(48))
            with writer.language("en") as changes:
                changes.add_sentences([("w1", bytes(16), "A sentence about w1.")])
        index.ingest(Folder(write_folder(root / "more", {"w2": [99]})), "en")
        index.combine("en", "en", weights=[1, 0.25])
        index.reject("w1", "w2", "en", "en")
        index.translate("w1", "en", "en")
    return root


def observe(place, tmp_path):
    """Each thing that a user can ask of the index: its answer, or the error."""

    def translate(method, search):
        found = index.translate("w1", "en", "en", method=method, search=search, k=99)
        return found.search, [(each.word, round(each.score, 4)) for each in found.translations]

    def export():
        index.export_vectors("en", file := tmp_path / "vectors.parquet")
        return sorted(map(repr, pq.read_table(file).to_pylist()))

    questions = {
        "scan": lambda: translate("calibrated", "scan"),
        "neighbours": lambda: translate("avgmax", "neighbours"),
        "combined": lambda: translate("combined", "scan"),
        "entries": lambda: [index.entries(word, "en") for word in index.words("en")],
        "thumbnails": lambda: list(map(index.thumbnail, index.entries("w3", "en")[0].images)),
        "reviews": lambda: index.reviews(),
        "statuses": lambda: list(index.items("en")),
        "sentences": lambda: list(index.page_sentences("en")),
        "export": export,
    }
    answers = {}
    with Index(place, model=Blocks()) as index:
        for name, ask in questions.items():
            try:
                answers[name] = ask()
            except PictolexError as error:
                answers[name] = error
    return answers


def kind_of(name):
    name = re.sub(r"[0-9a-f-]{36}|\d{6}-[0-9a-f]{8}", "*", name)
    # Each of these has several files of one kind.
    alike = [
        r"[^/]*-null/\w+",
        r"(payload_storage|[^/]*/[^/]*-(map|numeric))(?=/(bitmask|config|gaps|page_0|tracker))",
        r"fine_|coarse_|open-\d",
        r".*receipts/(?!pictolex|prompts).*",
    ]
    return re.sub("|".join(alike), "*", name)


IRREPLACEABLE = {
    "records.sqlite": {"reviews"},
    "pictures.sqlite": {"thumbnails"},
    "items.sqlite": {"statuses"},
    "languages/en/sentences.sqlite": {"sentences"},
    "models/combined.en.en.npz": {"combined"},
    "concreteness.npz": {"entries", "export"},
}


@pytest.mark.sweep
@pytest.mark.parametrize("part", ["qdrant", "pack", "others", *["unsealed qdrant"] * THOROUGH])
def test_each_kind_of_file_is_zeroed_truncated_or_deleted(whole, tmp_path, part, capfd):
    source = whole / "index"
    original = observe(source, tmp_path)
    assert not any(isinstance(each, Exception) for each in original.values()), original
    names = sorted(str(each.relative_to(source)) for each in source.rglob("*") if each.is_file())
    assert {*IRREPLACEABLE, "prompts.npy", "graph.bin", "chunk_0.mmap"} <= {
        *names,
        *(Path(name).name for name in names),
    }
    kinds = {
        kind_of(name): name
        for name in sorted(names, key=lambda name: (source / name).stat().st_size)
        if part.split()[-1]
        == next((each for each in ("qdrant", "pack") if f"/{each}/" in name), "others")
    }
    random = np.random.default_rng(0)
    for _, name in sorted(kinds.items()):
        harms = [zero, truncate, delete, empty]
        if not THOROUGH and not name.endswith("records.sqlite"):
            harms = [harms[random.integers(3)]]
        for harm in harms:
            case, place = (name, harm.__name__), clone(source, tmp_path / "index")
            harm(place / name)
            if "unsealed" in part:
                unseal(place)
            for question, answer in observe(place, tmp_path).items():
                if isinstance(answer, Exception):
                    assert re.fullmatch(".* (missing|damaged).*|.*`engine check`.", str(answer)), (
                        *case,
                        answer,
                    )
                else:
                    assert answer == original[question], (*case, question)
            with Index(place, model=Blocks()) as index:
                result = index.check()
                assert result.ok == (name not in IRREPLACEABLE), (*case, result)
                if not result.ok:
                    assert Path(name).name in result.findings[0].problem, case
                    assert index.check(accept_loss=True).ok, case
                    assert index.check().findings == (), case
            after = observe(place, tmp_path)
            assert not any(isinstance(each, Exception) for each in after.values()), (*case, after)
            changed = {question for question in after if after[question] != original[question]}
            assert changed <= IRREPLACEABLE.get(name, set()), case
            delete(place)
    assert capfd.readouterr().err == ""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    with Index(tmp_path_factory.mktemp("built") / "index") as index:
        add(index, "en", ENGLISH)
    return Path(index.place)


@pytest.fixture
def place(built, tmp_path):
    return clone(built, tmp_path / "index")


def packed(place, column="vectors"):
    return next(place.glob(f"languages/en/pack/*.segment/{column}"))


def chunk(place):
    return next(place.glob("languages/en/qdrant/segments/*/vector_storage/vectors/chunk_0*"))


def unseal(place):
    """As after an interrupted write, and as in format 1."""
    Seal.remove(place / "languages/en/qdrant")


def assert_holds(place, words):
    with Index(place) as index:
        assert index.check().findings == ()
        assert index.info().languages["en"].images == sum(map(len, words.values()))
        lookup = index.translate("en0", "en", "en", k=99, method="avgmax", search="neighbours")
        assert lookup.search == "neighbours"
        oracle.assert_best(lookup, oracle.scores(words["en0"], words), 99)


@pytest.mark.parametrize("sealed", [True, False])
def test_an_ingest_never_packs_what_qdrant_has_lost(place, sealed):
    # Qdrant stores a batch in any order, so the damage is aimed at the word that will be read.
    stored, own = chunk(place).read_bytes(), packed(place).read_bytes()[: 6 * 128]
    first = min(stored.index(own[at : at + 128]) for at in range(0, len(own), 128))
    zero(chunk(place), first - first % 4096)
    if not sealed:
        unseal(place)
    with Index(place) as index:
        with pytest.raises(DamageError, match="engine check"):
            add(index, "en", QUERY)
        result = index.check()
        assert result.ok
        assert any("32 images were gone from Qdrant" in each.problem for each in result.findings)
        add(index, "en", QUERY)
    assert_holds(place, ENGLISH | {"en0": [*ENGLISH["en0"], *QUERY["en0"]]})


def test_points_that_vanish_are_not_taken_for_removed_ones(place):
    unseal(place)
    with closing(EdgeCollection(place / "languages/en/qdrant", 64)) as collection:
        collection.delete(collection.read(["en0"]).ids[:2])
    with Index(place) as index:
        with pytest.raises(DamageError, match="disagrees"):
            add(index, "en", QUERY)
        assert index.check().ok
    assert_holds(place, ENGLISH | {"en0": [*ENGLISH["en0"], *QUERY["en0"]]})


def test_a_damaged_pack_is_not_read_copied_exported_or_merged(place, tmp_path):
    more = clustered_words("new", [6] * 40, 64, seed=3)
    with Index(place) as index:
        index.translate("en0", "en", "en")
        zero(packed(place), 20_000)
        for attempt in (
            lambda: Index(place).translate("en0", "en", "en", method="avgmax", k=99),
            lambda: index.copy(tmp_path / "copy"),
            lambda: index.export_vectors("en", tmp_path / "vectors.parquet"),
            lambda: add(index, "en", more),
        ):
            with pytest.raises(DamageError, match=r"pack.* is damaged"):
                attempt()
        assert [each.name for each in tmp_path.iterdir()] == ["index"]
        assert index.check().ok
    assert_holds(place, ENGLISH | more)


def test_a_lookup_proves_only_the_blocks_that_it_reads(place, monkeypatch):
    summed = []
    real = columns.StoredColumns._sums

    def counted(self, name, blocks):
        summed.extend(blocks.tolist() if name == "vectors" else ())
        return real(self, name, blocks)

    monkeypatch.setattr(columns.StoredColumns, "_sums", counted)
    zero(packed(place), 20_000)
    catalogue = Index(place)._reader.language("en").catalogue
    for _ in range(2):
        assert len(catalogue.vectors(catalogue.slots["en0"])) == 6
    assert summed == [0]


@pytest.mark.parametrize("format_1", [False, True])
def test_each_copy_gives_the_words_that_the_other_has_lost(place, format_1):
    first = packed(place).read_bytes()[:4096]
    with chunk(place).open("rb") as file:
        stored = file.read(1 << 16)
    for start in range(0, 4096, 128):
        zero(chunk(place), stored.index(first[start : start + 128]), 128)
    zero(packed(place), 8192)
    if format_1:
        unseal(place)
        delete(packed(place, "block_checksums"))
    assert Index(place).check().ok
    assert_holds(place, ENGLISH)


def test_what_both_copies_have_lost_is_named_and_can_be_ingested_again(place):
    delete(place / "languages/en/qdrant")
    zero(packed(place), WORD_BYTES, 2 * WORD_BYTES)
    with Index(place) as index:
        result = index.check()
        assert (result.ok, result.images) == (False, 228)
        assert result.findings[0].problem.startswith('12 images of "en1", "en10" had no sound')
        assert add(index, "en", ENGLISH).added == 12
    assert_holds(place, ENGLISH)


def test_the_thumbnails_vectors_restore_what_both_copies_have_lost(whole, tmp_path):
    place = clone(whole / "index", tmp_path / "index")
    delete(place / "languages/en/qdrant")
    for file in place.glob("languages/en/pack/*/vectors"):
        delete(file)
    delete(place / "languages/en/pack/current.json")
    assert Index(place).check().ok
    assert observe(place, tmp_path) == observe(whole / "index", tmp_path)


def test_a_lookup_rebuilds_no_pack_that_would_lose_words(place):
    zero(chunk(place))
    delete(packed(place))
    before = sorted(place.glob("languages/en/pack/*/*"))
    with pytest.raises(DamageError, match="Both"):
        Index(place).words("en")
    assert sorted(place.glob("languages/en/pack/*/*")) == before
    assert Index(place).check().images == 240 - 32


def test_a_pack_without_checksums_does_not_overwrite_qdrant(place):
    for name in ("checksums.json", "block_checksums"):
        delete(packed(place, name))
    zero(packed(place), 10, 4)
    unseal(place)
    assert Index(place).check().ok
    assert_holds(place, ENGLISH)


def test_a_language_that_was_deleted_by_hand_is_missed(place):
    delete(place / "languages/en")
    with Index(place) as index:
        with pytest.raises(DamageError):
            index.info()
        assert "ingest the language again" in index.check().findings[0].problem
        assert add(index, "en", ENGLISH).added == 240
    assert_holds(place, ENGLISH)


@pytest.mark.parametrize("harm", [delete, zero])
def test_a_write_whose_journal_is_lost_is_still_finished(place, harm):
    def interrupt(stage, done, total):
        if stage == "Packing words":
            raise KeyboardInterrupt

    with Index(place) as index:
        file = write_vectors(place.parent / "more.parquet", QUERY)
        with pytest.raises(KeyboardInterrupt):
            index.ingest(Vectors(file), "en", model="synthetic", progress=interrupt)
        harm(place / "languages/en/journal.jsonl")
        with pytest.raises(DamageError):
            add(index, "en", QUERY)
        assert index.check().ok
    assert_holds(place, ENGLISH | {"en0": [*ENGLISH["en0"], *QUERY["en0"]]})


def test_a_store_error_is_one_line_and_no_scan(place):
    unseal(place)
    truncate(next(place.glob("languages/en/qdrant/segments/*/segment.json")))
    command = "translate", "en0", "--from", "en", "--to", "en", "--search", "neighbours"
    done = run(*command, "--index", place, status=1)
    assert re.fullmatch("Error: Qdrant failed .*`engine check`.\n", done.stderr)
    assert Index(place).check().ok


def test_a_collection_that_hangs_is_given_up(place, monkeypatch):
    unseal(place)
    (config := place / "languages/en/qdrant/edge_config.json").unlink()
    os.mkfifo(config)
    monkeypatch.setattr(edge_process, "SUSPECT_SECONDS", 1)
    monkeypatch.setattr(edge_process, "SUSPECT_BYTES_PER_SECOND", 1e12)
    with pytest.raises(StoreError, match="engine check"):
        Index(place).translate("en0", "en", "en", search="neighbours")


def test_a_copy_of_the_files_passes_for_sound(place):
    for file in place.rglob("*"):
        os.utime(file)
    assert_holds(place, ENGLISH)


def test_the_reviews_that_can_be_read_are_kept(place):
    with Index(place) as index:
        for number in range(40):
            index.reject(f"en{number}", "en7" if number != 7 else "en8", "en", "en")
        before = index.reviews()
    data = (file := place / "records.sqlite").read_bytes()
    zero(file, data.rindex(b'{"id"') // 4096 * 4096)
    zero(file, data.index(b'"verdict"'), 4)
    with Index(place) as index:
        with pytest.raises(DamageError, match=r"records\.sqlite"):
            index.reviews()
        assert not index.check().ok
        assert index.check(accept_loss=True).ok
        assert 20 < len(after := index.reviews()) < 40
        assert all(each in before for each in after)


def test_a_zeroed_sector_within_a_thumbnail_is_found(tmp_path):
    flat = [make_thumbnail(Image.new("RGB", (128, 128), (n,) * 3)) for n in (0, 128, 255)]
    small = make_thumbnail(Image.effect_noise((128, 128), 40).convert("RGB"))
    with closing(FilePictures(tmp_path / "pictures.sqlite")) as pictures:
        pictures.add((bytes([n]), np.ones(1), each) for n, each in enumerate([small, *flat]))
        pictures.verify()
        pictures.add([(b"zeroed", np.ones(1), small[:1024] + bytes(512) + small[1536:])])
        with pytest.raises(DamageError):
            pictures.verify()


def test_ingesting_again_brings_back_lost_thumbnails(whole, tmp_path):
    place = clone(whole / "index", tmp_path / "index")
    with closing(sqlite3.connect(place / "pictures.sqlite")) as connection, connection:
        connection.execute("UPDATE pictures SET vector = zeroblob(96) WHERE rowid = 5")
    with Index(place, model=Blocks()) as index:
        with pytest.raises(DamageError, match=r"pictures\.sqlite"):
            index.ingest(Folder(whole / "pictures"), "fr")
        assert "64 rows could be kept" in index.check(accept_loss=True).findings[0].problem
        assert index.ingest(Folder(whole / "pictures"), "en").embedded == 1
        assert all(map(index.thumbnail, index.entries("w1", "en")[0].images))


def test_an_index_with_no_manifest_and_no_spare_is_not_called_absent(place):
    delete(place / "pictolex.json")
    delete(place / "receipts")
    for attempt in (Index(place).check, lambda: add(Index(place), "en", QUERY)):
        with pytest.raises(IndexFormatError, match=r"pictolex\.json is missing"):
            attempt()


def test_a_copy_takes_the_concreteness_model_into_an_existing_index(place, tmp_path):
    with Index(place) as index, Index(clone(place, tmp_path / "other")) as other:
        for seed, kept in ((0, ()), (1, ("concreteness.npz",))):
            with index._writing() as writer:
                writer.adopt(rater(64, seed))
            if not seed:
                expected = [index.entries(word, "en") for word in ENGLISH]
            assert [each.models_kept for each in index.copy(other.place)] == [kept]
            assert other.info().concreteness_source == "trained"
            assert [other.entries(word, "en") for word in ENGLISH] == expected


def traces(index, word, lang="en"):
    """The bytes of a word's first picture: its path, and its vector in each form that is kept."""
    catalogue = index._reader.packed(lang).catalogue
    (points,) = catalogue.points(np.array([catalogue.slots[word]]), most=1)
    probes = catalogue.basis.fill.probes
    own = points.vectors[0] @ catalogue.basis.projection.axes["fine"].T
    probe = probes[np.abs(probes - own).sum(axis=1).argmin()]
    vectors = [points.vectors[0].tobytes(), points.vectors[0].astype("<f4").tobytes()]
    return points.origins[0], [points.origins[0].encode(), *vectors, probe.tobytes()]


def test_a_removed_picture_leaves_every_file(whole, tmp_path):
    place = clone(whole / "index", tmp_path / "index")
    with Index(place, model=Blocks()) as index:
        origin, needles = traces(index, "w5")
        assert index.check().findings == ()
        calibration = (place / "languages/en/calibration-en.npz").read_bytes()
        index.remove_image(origin)
        assert {Path(each).name for each in files_holding(place, *needles)} >= {"vectors", "probes"}
        assert index.check().findings == ()
    assert files_holding(place, *needles, calibration) == set()


def test_a_picture_that_format_1_removed_leaves_every_file(tmp_path):
    with tarfile.open(ROOT / "tests/formats/1-trained.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    (removed,) = json.loads((tmp_path / "expected.json").read_bytes())["removed"]
    assert files_holding(tmp_path / "index", removed.encode())
    assert Index(tmp_path / "index").check().findings == ()
    assert files_holding(tmp_path / "index", removed.encode()) == set()


@pytest.mark.parametrize("how", ["check", "scan"])
def test_a_removed_picture_leaves_a_clients_cache(stand_in, tmp_path, how):
    with Index(stand_in.url) as index:
        add(index, "en", ENGLISH)
        _, needles = traces(index, "en5")
        assert files_holding(tmp_path / "cache", *needles[1:])
        index.remove_image(index.entries("en5", "en")[0].images[0].content_hash)
        index.check() if how == "check" else index.translate("en0", "en", "en", search="scan")
    assert files_holding(tmp_path / "cache", *needles[1:]) == set()


def test_a_servers_damaged_points_are_refused_named_and_ingested_again(stand_in):
    with Index(stand_in.url) as index:
        add(index, "en", ENGLISH)
        name = "pictolex.default.en"
        first, *_ = stand_in.local.scroll(name, one_of("word", ["en1"]), with_vectors=True)[0]
        swapped = models.PointVectors(id=first.id, vector=first.vector[::-1])
        stand_in.local.update_vectors(name, [swapped])
        with pytest.raises(DamageError):
            index.translate("en1", "en", "en", method="avgmax")
        assert index.check().findings[0].problem.startswith('1 image of "en1"')
        assert add(index, "en", ENGLISH).added == 1
        assert index.check().findings == ()
