"""The index under ingests, removals, interruptions and other processes."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import time

import numpy as np
import pytest

from engine import Index, UnknownWordError
from index_config.errors import IndexBusyError, IndexFormatError, InputError, UnknownLanguageError
from ingest import Vectors
from tests.support import (
    ENGINE,
    ENVIRONMENT,
    add,
    clustered_words,
    oracle,
    run,
    run_json,
    write_vectors,
)

QUERY = clustered_words("id", [9], 24, seed=9)


def assert_holds(index, model):
    assert index.words("en") == sorted(model)
    assert index.info().languages["en"].images == sum(map(len, model.values()))
    for search in ("neighbours", "scan"):
        lookup = index.translate("id0", "id", k=1000, method="avgmax", search=search)
        assert lookup.search == search
        oracle.assert_best(lookup, oracle.scores(QUERY["id0"], model), 1000)


@pytest.fixture
def english(index):
    words = clustered_words("en", [5] * 40, 24, seed=0)
    add(index, "id", QUERY)
    add(index, "en", words)
    return words


def test_a_run_of_changes_matches_a_dictionary_of_arrays(index, english, tmp_path):
    random, pack = np.random.default_rng(0), tmp_path / "index/languages/en/pack"
    (base,) = pack.glob("*.segment")
    segment_counts = []
    for step in range(12):
        if step % 4 == 3:
            doomed = random.choice(list(english), 2 + step, replace=False).tolist()
            assert index.remove_words(doomed, "en").words == len(doomed)
            english = {word: images for word, images in english.items() if word not in doomed}
        else:
            more = {
                f"en{n}": random.standard_normal((2, 24)) for n in random.choice(60, 1 + step // 3)
            }
            add(index, "en", more)
            english |= {word: [*english.get(word, []), *images] for word, images in more.items()}
        assert_holds(index, english)
        assert base.exists() or step > 2, "a small ingest must be a small write"
        segment_counts.append(len(list(pack.glob("*.segment"))))
    assert 1 < max(segment_counts) <= 4
    assert not base.exists()


def test_removing_needs_exact_spellings_and_the_last_word_takes_its_language(index, english):
    with pytest.raises(UnknownWordError):
        index.remove_words(["en1", "EN2"], "en")
    assert_holds(index, english)
    index.remove_words(english, "en")
    with pytest.raises(UnknownLanguageError, match=r"It has Indonesian \(id\)"):
        index.words("en")
    add(index, "en", {"en0": english["en0"]})
    assert_holds(index, {"en0": english["en0"]})


@pytest.mark.parametrize("damage", ["deleted", "cut short"])
def test_a_lost_pack_is_rebuilt_from_qdrant(index, english, tmp_path, damage):
    before = index.translate("id0", "id"), index.entries("en3", "en")
    index.close()
    pack = tmp_path / "index/languages/en/pack"
    if damage == "deleted":
        shutil.rmtree(pack)
    else:
        next(pack.glob("*.segment/vectors")).write_bytes(b"12")
    assert (index.translate("id0", "id"), index.entries("en3", "en")) == before


def test_a_lost_collection_stops_writes_and_leaves_the_pack(index, english, tmp_path):
    shutil.rmtree(tmp_path / "index/languages/en/qdrant")
    with pytest.raises(IndexFormatError, match="engine check"):
        add(index, "en", {"en0": QUERY["id0"]})
    assert index.export_vectors("en", tmp_path / "saved.parquet") == 200


def test_an_interrupted_ingest_leaves_the_old_state_and_finishes_later(index, english, tmp_path):
    def interrupt(stage, done, total):
        if stage == "Packing words" and done:
            raise KeyboardInterrupt

    more = clustered_words("new", [3] * 100, 24, seed=5)
    source = Vectors(write_vectors(tmp_path / "more.parquet", more))
    with pytest.raises(KeyboardInterrupt):
        index.ingest(source, "en", model="synthetic", progress=interrupt)
    assert index.info().unfinished == ("en",)
    lookup = index.translate("id0", "id", method="avgmax", search="neighbours")
    assert lookup.search == "scan"
    oracle.assert_best(lookup, oracle.scores(QUERY["id0"], english), 10)
    index.ingest(source, "en", model="synthetic")
    assert_holds(index, english | more)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_ingest_finishes_when_run_again(index, english, tmp_path, how):
    more = clustered_words("new", [60] * 300, 24, seed=5)
    file = write_vectors(tmp_path / "more.parquet", more)
    command = [
        "ingest",
        "vectors",
        file,
        "--lang",
        "en",
        "--model",
        "synthetic",
        "--index",
        tmp_path / "index",
    ]
    journal = tmp_path / "index/languages/en/journal.jsonl"
    with subprocess.Popen([*ENGINE, *command], env=ENVIRONMENT, stderr=subprocess.PIPE) as process:
        while not (journal.exists() and journal.read_bytes().count(b"\n") > 1):
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(how)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode in (-signal.SIGKILL, 130)
    run(*command)
    assert_holds(index, english | more)


def test_a_reader_gives_way_to_a_writer_and_sees_its_words(index, english, tmp_path):
    assert_holds(index, english)
    place = ("--index", tmp_path / "index")
    (second_reader,) = run_json(
        "translate", "id0", "--from", "id", "--search", "neighbours", *place
    )
    assert second_reader["search"] == "scan"
    assert [each["word"] for each in second_reader["translations"]] == [
        each.word for each in index.translate("id0", "id").translations
    ]
    file = write_vectors(tmp_path / "more.parquet", {"same": QUERY["id0"]})
    run("ingest", "vectors", file, "--lang", "en", "--model", "synthetic", *place)
    assert_holds(index, english | {"same": QUERY["id0"]})


def test_there_is_one_writer_at_a_time(index, english, tmp_path):
    holder = f"Process {os.getpid()} on {re.escape(socket.gethostname())}, started 2"
    with Index(index.place)._writing(), pytest.raises(IndexBusyError, match=holder):
        index.remove_language("en")
    assert_holds(index, english)


def test_a_newer_format_is_refused_untouched(index, english, tmp_path):
    manifest = tmp_path / "index/pictolex.json"
    manifest.write_text(json.dumps({"format_version": 99}))
    with Index(tmp_path / "index") as newer:
        for attempt in (newer.info, lambda: newer.words("en"), lambda: add(newer, "fr", QUERY)):
            with pytest.raises(IndexFormatError, match="format 99"):
                attempt()
    assert not (tmp_path / "index/languages/fr").exists()


def test_a_folder_of_other_files_is_never_made_an_index(index, tmp_path):
    (tmp_path / "index").mkdir()
    (tmp_path / "index/thesis.tex").touch()
    with pytest.raises(InputError, match="neither an index nor an empty folder"):
        add(index, "id", QUERY)
    assert [entry.name for entry in (tmp_path / "index").iterdir()] == ["thesis.tex"]
