"""An index at a URL. With QDRANT_URL set, tests that need no faults use that real server."""

import json
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from qdrant_client import models

from engine import Index, PictolexError
from engine.backends.server import connection, documents
from engine.methods.calibrated import fit as calibration
from index_config.errors import InputError, MissingIndexError, ModelError, StoreError
from index_config.place import ServerPlace
from ingest import Folder, Options, Table, Vectors
from tests.support import (
    ENGINE,
    ENVIRONMENT,
    add,
    clustered_words,
    oracle,
    run,
    write_folder,
    write_vectors,
)
from tests.support.qdrant_stand_in import StandIn

ENGLISH = clustered_words("en", [1, 9, *[4] * 28], 24, seed=1)
FOREIGN = clustered_words("id", [5, 1, *[3] * 10], 24, seed=2)


@pytest.fixture
def new_client(monkeypatch, tmp_path_factory):
    """An index as a machine that knows only its URL would open it."""

    def opened(url):
        monkeypatch.setenv("PICTOLEX_CACHE", str(tmp_path_factory.mktemp("cache")))
        return Index(url)

    return opened


def fill(index):
    add(index, "en", ENGLISH)
    add(index, "id", FOREIGN)


def contents(index):
    return {
        (lang, word): [(each.concreteness, [image.content_hash for image in each.images])]
        for lang in index.info().languages
        for word in index.words(lang)
        for each in index.entries(word, lang)
    }


def assert_alike(found, expected):
    assert [each.word for each in found.translations] == [
        each.word for each in expected.translations
    ]
    for ours, theirs in zip(found.translations, expected.translations, strict=True):
        assert (ours.score, ours.avgmax) == pytest.approx((theirs.score, theirs.avgmax), abs=1e-3)


def test_a_client_with_only_the_url_gets_the_answers_of_a_folder(server_url, new_client, index):
    fill(index)
    fill(new_client(server_url))
    remote = new_client(server_url)
    assert contents(remote) == contents(index)
    assert remote.info().languages == index.info().languages
    for method in ("calibrated", "avgmax", "maxmax", "combined"):
        for options in ({}, {"min_concreteness": index.entries("en5", "en")[0].concreteness}):
            both = [
                side.translate("id0", "id", method=method, **options) for side in (remote, index)
            ]
            assert_alike(*both)
    oracle.assert_best(
        remote.translate("id0", "id", method="avgmax"), oracle.scores(FOREIGN["id0"], ENGLISH), 10
    )


def test_a_lookup_downloads_only_the_words_own_images(stand_in, new_client, monkeypatch):
    english = clustered_words("en", [2] * 450, 16, seed=1)
    foreign = clustered_words("id", [3, 1], 16, seed=2)
    writer = new_client(stand_in.url)
    add(writer, "en", english)
    add(writer, "id", foreign)
    remote, stand_in.vectors_sent = new_client(stand_in.url), 0
    for word, images in foreign.items():
        lookup = remote.translate(word, "id", method="avgmax")
        oracle.assert_best(lookup, oracle.scores(images, english), 10)
    assert stand_in.vectors_sent == 4

    monkeypatch.setattr(calibration, "sample_size", lambda dimension: 400)
    sampled = remote.translate("id0", "id")
    assert sampled.translations[0].word == "en0"
    assert stand_in.vectors_sent == 4 + 4 + 2 * 50
    # A bulk command fits the whole statistics, and other clients then use those.
    whole = writer.translate("id0", "id", search="scan")
    stand_in.vectors_sent = 0
    assert_alike(new_client(stand_in.url).translate("id0", "id"), whole)
    assert stand_in.vectors_sent == 3


def test_a_cached_pack_follows_the_server_by_whole_words(stand_in, new_client):
    writer = new_client(stand_in.url)
    fill(writer)
    reader = new_client(stand_in.url)

    def assert_scans(model, downloads):
        stand_in.vectors_sent = 0
        lookup = Index(stand_in.url).translate("id0", "id", method="avgmax", search="scan", k=99)
        assert (lookup.search, stand_in.vectors_sent) == ("scan", downloads)
        for each in (lookup, reader.translate("id0", "id", method="avgmax", search="scan", k=99)):
            oracle.assert_best(each, oracle.scores(FOREIGN["id0"], model), 99)

    assert_scans(ENGLISH, 122 + 36)
    assert_scans(ENGLISH, 0)
    add(writer, "en", {"en0": FOREIGN["id0"]})
    writer.remove_words(["en1"], "en")
    model = ENGLISH | {"en0": np.vstack([ENGLISH["en0"], FOREIGN["id0"]])}
    del model["en1"]
    assert_scans(model, 6)


def test_workers_share_an_ingest(server_url, new_client, tmp_path):
    file = write_vectors(tmp_path / "en.parquet", ENGLISH)
    workers = [new_client(server_url) for _ in range(3)]

    def work(part):
        source = Vectors(file, Options(shard=f"{part}/3"))
        return workers[part].ingest(source, "en", model="synthetic").added

    with ThreadPoolExecutor(3) as pool:
        added = list(pool.map(work, range(3)))
    assert min(added) > 0
    assert sum(added) == 122
    index = new_client(server_url)
    assert index.words("en") == sorted(ENGLISH)
    assert (index.info().unfinished, index.check().findings) == ((), ())
    assert add(index, "en", ENGLISH, shard="3/3").already_indexed == added[0]


def test_another_machine_finishes_a_dead_workers_ingest(server_url, new_client, tmp_path):
    def die(stage, done, total):
        if stage == "Packing words":
            raise KeyboardInterrupt

    source = Vectors(write_vectors(tmp_path / "en.parquet", ENGLISH))
    with pytest.raises(KeyboardInterrupt):
        new_client(server_url).ingest(source, "en", model="synthetic", progress=die)
    index = new_client(server_url)
    assert (index.info().languages, index.info().unfinished) == ({}, ("en",))
    assert index.ingest(source, "en", model="synthetic").added == 0
    assert (index.words("en"), index.info().unfinished) == (sorted(ENGLISH), ())


def test_pictures_credits_models_and_reviews_go_there_and_back(
    server_url, new_client, index, tmp_path, tiny_model, monkeypatch
):
    monkeypatch.setattr(documents, "PART_BYTES", 500)
    write_folder(tmp_path / "en", {"cat": [1, 2], "dog": [3, 4]})
    (tmp_path / "id.tsv").write_text("word\timage\tlicence\nkucing\ten/cat/1.png\tCC0\n")
    index.ingest(Folder(tmp_path / "en"), "en", model=tiny_model)
    index.ingest(Table(tmp_path / "id.tsv"), "id")
    index.combine("id", weights=[1, 0.25])
    review = json.dumps(vars(index.undo_review(index.accept("kucing", "cat", "id").id))).encode()
    index._records.put("review/id/en/00", {"a\0b": review})
    assert [each.added for each in index.copy(server_url)] == [4, 1]
    assert [each.added for each in index.copy(server_url)] == [0, 0]

    remote = new_client(server_url)
    assert remote.reverse(tmp_path / "en/dog/3.png", "en").words[0].word == "dog"
    new_client(server_url).copy(tmp_path / "back")
    (image,) = index.entries("kucing", "id")[0].images
    with Index(tmp_path / "back") as back:
        for copied in (remote, back):
            assert replace(copied.info(), path="") == replace(index.info(), path="")
            assert contents(copied) == contents(index)
            assert copied.thumbnail(image) == index.thumbnail(image) is not None
            assert copied._items.find("id", "kucing", image.origin).licence == "CC0"
            assert copied._records.scan("review/id/en/00") == {"a\0b": review}
            assert_alike(
                *(side.translate("kucing", "id", method="combined") for side in (copied, index))
            )
    assert remote.ingest(Folder(tmp_path / "en"), "fr").embedded == 0

    remote.remove_image(image.origin)
    assert (remote.thumbnail(image), list(remote.info().languages)) == (None, ["en", "fr"])
    assert remote._items.find("id", "kucing", image.origin) is None
    with Index(tmp_path / "other") as other:
        add(other, "en", ENGLISH)
        with pytest.raises(ModelError, match="cannot be compared"):
            other.copy(server_url)


def test_indexes_share_a_server_and_leave_other_collections_alone(stand_in, monkeypatch):
    monkeypatch.setenv("PICTOLEX_SHARDS", "6")
    monkeypatch.setenv("PICTOLEX_REPLICAS", "3")
    foreign = ["en", "pictolex.a.fr", "pictolex.taken"]
    for name in foreign:
        stand_in.local.create_collection(name, models.VectorParams(size=24, distance="Dot"))
    first, second = (Index(f"{stand_in.url}/{name}") for name in "ab")
    add(first, "en", ENGLISH)
    add(second, "en", FOREIGN)
    for index, lang in ((first, "fr"), (Index(f"{stand_in.url}/taken"), "en")):
        with pytest.raises(StoreError, match="not made by Pictolex"):
            add(index, lang, FOREIGN)
    assert first.check().findings == ()
    first.remove_language("en")
    assert (first.info().languages, second.words("en")) == ({}, sorted(FOREIGN))
    assert {method for method, name, _ in stand_in.requests if name in foreign} == {"GET"}
    config = stand_in.configs["pictolex.b.en"]
    assert (config.shard_number, config.replication_factor) == (6, 3)
    with pytest.raises(MissingIndexError):
        Index(f"{stand_in.url}/c").info()
    assert not stand_in.local.collection_exists("pictolex.c")


def test_faults_are_retried_and_nothing_is_doubled(stand_in, index, monkeypatch):
    monkeypatch.setattr(connection, "REQUEST_SECONDS", 1)
    monkeypatch.setattr(connection, "BATCH_BYTES", 20_000)
    monkeypatch.setattr(connection, "_BACK_OFF", lambda state: 0)
    upserts = [("PUT /points", fault) for fault in (429, 503, "wait_timeout", "drop")]
    stand_in.faults += [("exists", 503), ("PUT $", "drop"), *upserts * 3, ("PUT /points", "stall")]
    stand_in.faults += [("scroll", 502), ("delete", "wait_timeout"), ("groups", 429)]
    remote = Index(stand_in.url)
    for side in (index, remote):
        fill(side)
    assert_alike(*(side.translate("id0", "id") for side in (remote, index)))
    assert not stand_in.faults
    assert contents(remote) == contents(index)
    assert stand_in.local.count("pictolex.default.en").count == 122
    assert 10_000 < max(stand_in.upsert_sizes) <= 20_000

    monkeypatch.setattr(connection, "RETRY_SECONDS", 0)
    stand_in.faults.append(("PUT /points", "wait_timeout"))
    with pytest.raises(StoreError, match="wait_timeout"):
        add(remote, "en", FOREIGN)


def test_check_follows_the_server_and_reports_lost_images(stand_in):
    remote = Index(stand_in.url)
    fill(remote)
    name = "pictolex.default.en"
    first, second, *_ = stand_in.local.scroll(name, connection.one_of("word", ["en1"]))[0]
    stand_in.local.set_payload(name, {"concreteness": 0.5}, [second.id])
    assert [each.repaired for each in remote.check().findings] == [True]
    stand_in.local.delete(name, [first.id])
    result = remote.check()
    assert (result.ok, result.images) == (False, 122 + 36 - 1)
    assert remote.check().findings == ()


def test_a_wrong_key_is_one_line_without_the_key(tmp_path):
    with StandIn(key="right-key") as stand_in:
        command = [*ENGINE, "info", "--index", stand_in.url]
        environment = ENVIRONMENT | {"QDRANT_API_KEY": "wrong-key", "no_proxy": "*"}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
        assert "refused the key in QDRANT_API_KEY" in done.stderr
        assert "wrong-key" not in done.stderr
        arguments = "info", "--index", stand_in.url
        done = run(*arguments, status=1, QDRANT_API_KEY="right-key", no_proxy="*")
        assert "There is no index" in done.stderr


@pytest.mark.parametrize("listening", [False, True])
def test_a_server_that_does_not_answer_is_named(listening, monkeypatch, direct):
    monkeypatch.setattr(connection, "FIRST_SECONDS", 1)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listening:
            silent.listen()
        with pytest.raises(PictolexError, match=r"127\.0\.0\.1:\d+ cannot be reached"):
            Index(f"http://127.0.0.1:{silent.getsockname()[1]}").info()


@pytest.mark.parametrize(
    "url", ["http://me:secret@h", "http://h?api-key=secret", "http://h:secret", "http://h/a.secret"]
)
def test_a_bad_url_is_refused_and_not_repeated(url):
    with pytest.raises(InputError) as raised:
        Index(url)
    assert "secret" not in str(raised.value)


def test_spellings_of_a_url():
    assert str(ServerPlace.parse("HTTP://Host/")) == "http://host:6333/default"
    place = ServerPlace.parse("https://[::1]:443/proxy/mmid/")
    assert (place.server, place.collection("pt-BR")) == (
        "https://[::1]:443/proxy",
        "pictolex.mmid.pt-BR",
    )


def test_an_index_that_was_left_open_does_not_hold_up_anothers_output(stand_in, index, tmp_path):
    left = Index(stand_in.url)
    for each in (left, index):
        add(each, "en", ENGLISH)
    (output := tmp_path / "vectors.parquet").touch()
    left._records._connection.call = lambda request: pytest.fail("Its server was asked.")
    assert index.export_vectors("en", output) == sum(map(len, ENGLISH.values()))
