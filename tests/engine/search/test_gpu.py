"""The `gpu` search, on synthetic vectors: on a CUDA GPU if there is one, and else on the CPU."""

import subprocess
import sys

import numpy as np
import pytest
import torch

from engine import Index
from engine.kernels import gpu
from engine.search import resident, searcher
from tests.support import ENVIRONMENT, ROOT, add, clustered_words, oracle

WORDS = ["id0", "id2", "id5", "id6"]


def assert_alike(found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        assert ours.search == "gpu"
        for one, other in zip(ours.translations, theirs.translations, strict=True):
            assert one.word == other.word
            assert (one.score, one.avgmax) == pytest.approx((other.score, other.avgmax), abs=1e-5)
            assert one.confidence == pytest.approx(other.confidence, abs=1e-3)


@pytest.mark.parametrize(
    ("method", "least"), [("likely", None), ("calibrated", 2), ("avgmax", None), ("maxmax", 2)]
)
def test_it_gives_the_answers_of_a_scan(corpus, method, least):
    with Index(corpus[0]) as index:
        found, expected = (
            index.translate_many(WORDS, "id", method=method, search=search, min_concreteness=least)
            for search in ("gpu", "scan")
        )
        assert_alike(found, expected)


def test_an_evaluation_gives_the_ranks_of_a_scan(corpus):
    gold = {word: [f"en{n}" for n in (at, 7 + at)] for at, word in enumerate(WORDS)}
    with Index(corpus[0]) as index:
        found, expected = (
            [
                min(each.rank, 21)
                for each in index.eval(gold, "id", search=search, candidates="all").word_results
            ]
            for search in ("gpu", "scan")
        )
    assert found == expected
    assert min(found) == 1 < max(found)


@pytest.mark.parametrize("room", [0, 1 << 30])
def test_a_language_is_sent_once_and_again_after_a_write(index, monkeypatch, room):
    english = clustered_words("en", [1, 2, 70, *[3] * 80], 20, seed=1)
    foreign = clustered_words("id", [1, 17], 20, seed=2)
    add(index, "en", english)
    add(index, "id", foreign)
    sent, fill = [], resident.Resident._fill
    monkeypatch.setattr(resident.Resident, "_fill", lambda *given: sent.append(fill(*given)))
    monkeypatch.setattr(resident.Resident, "_free_bytes", lambda _: room)
    for sendings in (1, 2):
        for word, images in foreign.items():
            lookup = index.translate(word, "id", method="avgmax", search="gpu")
            oracle.assert_best(lookup, oracle.scores(images, english), 10)
        assert len(sent) == sendings
        english["twin"] = english["en1"] = np.concatenate([english["en1"], foreign["id1"]])
        add(index, "en", english)
    assert not index.translate("id0", "id", search="gpu", min_concreteness=5).translations[2:]


def test_auto_takes_a_gpu_only_for_enough_work(corpus, monkeypatch):
    monkeypatch.setattr(searcher, "choose_device", lambda: "cuda")
    with Index(corpus[0]) as index:
        assert next(index.translate_many(WORDS[:1], "id")).search == "scan"
        monkeypatch.setattr(searcher, "FEWEST_DEVICE_PAIRS", 1000)
        assert next(index.translate_many(WORDS[:1], "id")).search == "gpu"


def test_the_kernels_match_numpy():
    random, device = np.random.default_rng(0), "cuda" if torch.cuda.is_available() else "cpu"
    sizes, asked = np.array([1, 3, 130]), np.array([1, 16, 70])
    rows = oracle.unit(random.standard_normal((sizes.sum(), 70))).astype(np.float16)
    probes = oracle.unit(random.standard_normal((asked.sum(), 70))).astype(np.float32)
    words = np.split(rows.astype(np.float64), sizes.cumsum()[:-1])
    best = np.column_stack([(probes @ word.T).max(axis=1) for word in words])
    by_query = np.split(best, asked.cumsum()[:-1])

    def sent(values):
        return torch.tensor(values, device=device)

    images, queries = gpu.Sets(sent(rows), sizes), gpu.Sets(sent(probes), asked)
    for greatest, reduce in ((False, np.mean), (True, np.max)):
        found = gpu.rescore(queries, sent([2, 0]), images, sent([[2, 1], [0, 2]]), greatest)
        expected = [reduce(by_query[2], axis=0)[[2, 1]], reduce(by_query[0], axis=0)[[0, 2]]]
        np.testing.assert_allclose(found.cpu(), expected, atol=1e-6)

    cells = np.zeros((4, gpu.TILE_WORDS, gpu.WIDTH), np.float16)
    cells[0, 0, :70], cells[1:, 5, :70] = words[0], words[1]
    tiles = gpu.Tiles(sent(cells), sent(np.array([0, 1, 4], np.int32)))
    wide = gpu.Sets(sent(np.pad(probes, ((0, 0), (0, gpu.WIDTH - 70)))), asked)
    for mean, expected in ((False, best), (True, np.array([each.mean(0) for each in by_query]))):
        found = gpu.scan(wide, tiles, mean)[:, [0, gpu.TILE_WORDS + 5]]
        np.testing.assert_allclose(found.cpu(), expected[:, :2], atol=2e-4)


def test_the_triton_kernels_in_its_interpreter():
    pytest.importorskip("triton")
    script = (
        f"import {__name__} as tests, torch; tests.test_the_kernels_match_numpy(); "
        "assert tests.gpu._loops(torch.device('cpu'))"
    )
    environment = ENVIRONMENT | {"TRITON_INTERPRET": "1"}
    subprocess.run([sys.executable, "-c", script], env=environment, cwd=ROOT, check=True)


@pytest.mark.sweep
@pytest.mark.parametrize("capability", [86, 90])
def test_the_triton_kernels_compile_and_fit_a_gpus_shared_memory(capability):
    triton = pytest.importorskip("triton")
    from triton.backends.compiler import GPUTarget
    from triton.compiler import ASTSource

    from engine.kernels import gpu_loops

    tile = gpu.WIDTH, gpu.TILE_PROBES, gpu.TILE_WORDS, gpu.GROUP_PROBES
    pair = 512, gpu.RESCORED_PROBES, gpu.RESCORED_ROWS, gpu.AXES_PER_STEP, True, False
    for kernel, types, constants, launch in (
        (gpu_loops.scan, "*fp16 *fp32 *fp16 *i32 *fp32 i32 i32", tile, gpu.SCAN_LAUNCH),
        (
            gpu_loops.rescore,
            "*fp16 *fp16 *i64 *fp16 *i64 *i64 *i64 *fp32 i32",
            pair,
            gpu.RESCORE_LAUNCH,
        ),
    ):
        kinds = types.split()
        signature = dict(zip(kernel.arg_names, kinds + ["constexpr"] * len(constants), strict=True))
        fixed = dict(zip(kernel.arg_names[len(kinds) :], constants, strict=True))
        aligned = {(at,): [["tt.divisibility", 16]] for at, kind in enumerate(kinds) if "*" in kind}
        source, target = (
            ASTSource(kernel, signature, fixed, aligned),
            GPUTarget("cuda", capability, 32),
        )
        # The least that a GPU of capability 8 or later gives one block.
        assert 0 < triton.compile(source, target, launch).metadata.shared <= 99 * 1024
