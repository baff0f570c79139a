"""Kills, full disks, damage, concurrent readers and released formats.

PICTOLEX_KILLS sets how many kills must land.
"""

import json
import os
import shutil
import signal
import subprocess
import tarfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from engine import Index
from engine.backends.folder.edge import EdgeCollection
from engine.results.reviews import Review
from engine.write import removal
from tests.support import ROOT, add, clustered_words, oracle, run
from tests.support.interruptions import attempt, everything, languages, script

KILLS = int(os.environ.get("PICTOLEX_KILLS", 6))
QUERY = clustered_words("id", [6], 24, seed=9)
ENGLISH = clustered_words("en", [5] * 30, 24, seed=0)


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    """The steps, each one's seconds, the languages before and after each, and the final state."""
    root = tmp_path_factory.mktemp("uninterrupted")
    steps, seconds, states = script(root), [], [{}]
    for step in steps:
        status, taken, output = attempt(step, root, root / "log")
        assert status == 0, output
        seconds.append(taken)
        states.append(languages(root))
    return steps, seconds, states, everything(root)


def assert_old_or_new(root, before, after):
    found = languages(root)
    for key in {*found, *before}:
        assert found.get(key) in (before.get(key), after.get(key)), key


def finish(step, root, log, after):
    status, _, output = attempt(step, root, log)
    # A removal that had got to its end has nothing left to remove.
    assert status == 0 or (step[0], status) == ("remove", 1), output
    assert languages(root) == after


@pytest.mark.sweep
def test_kills_at_random_moments(uninterrupted, tmp_path):
    steps, seconds, states, final = uninterrupted
    random, landed, log = np.random.default_rng(0), 0, tmp_path / "log"
    for number in count():
        root = tmp_path / str(number)
        for step, taken, before, after in zip(steps, seconds, states, states[1:], strict=False):
            for _ in range(random.poisson(min(2.5, KILLS / 9))):
                # Beyond the kills, some are Ctrl-C.
                how = signal.SIGINT if random.random() < 0.15 else signal.SIGKILL
                status, _, output = attempt(step, root, log, how, random.uniform(0.05, taken))
                assert "Traceback" not in output
                assert_old_or_new(root, before, after)
                landed += status == -signal.SIGKILL
            finish(step, root, log, after)
        assert everything(root) == final
        shutil.rmtree(root)
        if landed >= KILLS:
            break


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=1g", "tmpfs", disk]
    if (
        not shutil.which("mount")
        or subprocess.run(mount, capture_output=True, timeout=60).returncode
    ):
        pytest.skip("needs the right to mount a small disk")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True, timeout=60)


def test_a_full_disk(uninterrupted, small_disk, tmp_path):
    steps, _, states, final = uninterrupted
    random, failures, log = np.random.default_rng(1), 0, tmp_path / "log"

    def resize(size):
        subprocess.run(["mount", "-o", f"remount,size={size}", small_disk], check=True, timeout=60)

    for step, before, after in list(zip(steps, states, states[1:], strict=False))[: 2 * KILLS // 3]:
        for _ in range(max(1, KILLS // 25)):
            resize(shutil.disk_usage(small_disk).used + 4096 * int(2 ** random.uniform(0, 10)))
            status, _, output = attempt(step, small_disk, log)
            assert status in (0, 1), output
            assert "Traceback" not in output
            assert_old_or_new(small_disk, before, after)
            failures += status
        resize("1g")
        finish(step, small_disk, log, after)
    assert failures
    assert after != states[-1] or everything(small_disk) == final


@pytest.fixture
def filled(index):
    add(index, "id", QUERY)
    add(index, "en", ENGLISH)
    return index


def assert_answers(index, model):
    lookup = index.translate("id0", "id", k=1000, method="avgmax", search="neighbours")
    assert lookup.search == "neighbours"
    oracle.assert_best(lookup, oracle.scores(QUERY["id0"], model), 1000)


def test_the_next_writer_finishes_an_interrupted_removal(filled, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    for again in (True, False):
        word = f"en{again:d}"
        with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
            patch.setattr(removal, "_forget_unused", interrupted)
            filled.remove_words([word], "en")
        if again:
            assert filled.remove_words([word], "en").images == 5
    add(filled, "en", {"en0": ENGLISH["en0"]})
    assert filled.check().findings == ()
    assert_answers(filled, {word: rows for word, rows in ENGLISH.items() if word != "en1"})


def _overwrite(file):
    with file.open("r+b") as opened:
        opened.write(b"\x7f" * 64)


def _change_qdrant(folder):
    collection = EdgeCollection(folder / "qdrant", 24)
    collection.delete(collection.read(["en3", "en4"]).ids[:7])
    collection.set_concreteness(collection.read(["en5"]).ids[:1], np.array([0.1]))
    collection.close()


@pytest.mark.parametrize(
    ("damage", "finding"),
    [
        (lambda folder: _overwrite(next(folder.glob("pack/*/vectors"))), "pack was damaged"),
        (lambda folder: shutil.rmtree(folder / "qdrant"), "collection was missing"),
        (lambda folder: _overwrite(next(folder.glob("qdrant/*/*/segment.json"))), "would not open"),
        (_change_qdrant, "7 images were gone from Qdrant"),
    ],
)
def test_check_repairs_either_copy_from_the_other(filled, damage, finding):
    before = filled.entries("en5", "en")
    filled.close()
    damage(Path(filled.place, "languages/en"))
    result = filled.check()
    assert (result.ok, result.images) == (True, 156)
    assert any(finding in each.problem for each in result.findings), result
    assert filled.check().findings == ()
    assert filled.entries("en5", "en") == before
    assert_answers(filled, ENGLISH)


def test_check_names_what_it_cannot_repair(filled):
    filled.combine("id", weights=[1, 1])
    filled.close()
    for name in ("items.sqlite", "models/combined.id.en.npz"):
        _overwrite(Path(filled.place, name))
    output = run("check", "--index", filled.place, status=1).stdout
    assert output.count("Not repaired") == output.count("--accept-loss") == 2
    assert "items.sqlite is damaged" in output
    assert run("check", "--accept-loss", "--index", filled.place).stdout.count("Repaired") == 2
    assert filled.check().findings == ()


def test_readers_beside_a_writer_see_the_old_state_or_the_new(filled):
    versions = [ENGLISH]
    for seed in (1, 2, 3):
        more = clustered_words("en", [2] * (30 + 10 * seed), 24, seed=seed)
        versions.append({word: [*versions[-1].get(word, []), *more[word]] for word in more})
    truths = [oracle.scores(QUERY["id0"], version) for version in versions]
    seen, done = set(), threading.Event()

    def read(long_lived):
        with Index(filled.place, long_lived=long_lived) as reader:
            while not done.is_set():
                lookup = reader.translate("id0", "id", k=1000, method="avgmax", search="neighbours")
                seen.add(number := (len(lookup.translations) - 30) // 10)
                oracle.assert_best(lookup, truths[number], 1000)
                time.sleep(0.02)

    with ThreadPoolExecutor() as pool:
        readers = [pool.submit(read, long_lived) for long_lived in (False, True, True)]
        try:
            for version in versions[1:]:
                add(filled, "en", version)
        finally:
            done.set()
        for reader in readers:
            reader.result(timeout=120)
    assert seen >= {0, 1, 2}


@pytest.mark.parametrize(
    "fixture", sorted(ROOT.glob("tests/formats/*.tar.xz")), ids=lambda f: f.name
)
def test_an_index_of_each_released_format_opens_whole(fixture, tmp_path):
    with tarfile.open(fixture) as archive:
        archive.extractall(tmp_path, filter="data")
    expected = json.loads((tmp_path / "expected.json").read_text("utf-8"))
    with Index(tmp_path / "index") as index:
        for (word, method), best in zip(expected["asked"], expected["answers"], strict=True):
            lookup = index.translate(word, "id", method=method, search="neighbours")
            assert lookup.search == "neighbours" or method in ("combined", "reranked")
            assert {each.word: each.score for each in lookup.translations} == pytest.approx(
                best, abs=1e-4
            )
        for lang, words in expected["entries"].items():
            assert index.words(lang) == sorted(words)
            for word, (concreteness, hashes) in words.items():
                (entry,) = index.entries(word, lang)
                assert [entry.concreteness, [i.content_hash for i in entry.images]] == [
                    concreteness,
                    hashes,
                ]
                assert all(map(index.thumbnail, entry.images)) == expected.get("thumbnails", True)
        assert [vars(each) for each in index.items("id")] == expected["items"]
        assert list(map(list, index.page_sentences("id"))) == expected["sentences"]
        # A field that the format lacked has its default.
        assert list(index.reviews()) == [Review(**each) for each in expected.get("reviews", [])]
        assert index.check().findings == ()
        assert index.remove_words(["en0"], "en").words == 1
