"""Synthetic words whose images and word vectors each err, and independently."""

import json
import shutil
import subprocess
import sys
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from typer.testing import CliRunner

from cli.main import app
from engine import Index
from engine.files.dictionary import Dictionary
from engine.files.pair_scores import read_pair_scores
from engine.files.word_vectors import WordVectors, read_vectors
from engine.training.vector_maps import Mapper, Spaces
from index_config.errors import IndexFormatError, InputError, UnknownWordError
from tests.support import ENVIRONMENT, add, oracle

PICTURED, WORDS = 120, 300
RANDOM = np.random.default_rng(0)
ENGLISH = [
    f"{code:06o}".translate(str.maketrans("01234567", "abcdefgh"))
    for code in RANDOM.choice(8**6, WORDS, replace=False)
]
# Every other word is a cognate. The last that has images has no vector.
FOREIGN = [f"{word}o" if n % 2 else f"w{n}" for n, word in enumerate(ENGLISH)]
NO_VECTOR = FOREIGN[PICTURED - 1]
GOLD = dict(zip(FOREIGN, ENGLISH, strict=True))
DICTIONARY = Dictionary(tuple(GOLD.items()))
MEANINGS = RANDOM.standard_normal((WORDS, 16))
MAPPED = (MEANINGS + RANDOM.normal(0, 0.8, MEANINGS.shape)) @ np.linalg.qr(
    RANDOM.standard_normal((24, 16))
)[0].T


def images(words, seed):
    looks = np.random.default_rng(seed).standard_normal((PICTURED, 1, 24))
    noise = RANDOM.normal(0, 1.3, (PICTURED, 2, 24))
    return dict(zip(words, (1 + looks + noise).astype(np.float32), strict=False))


def write_vec(path, words, vectors):
    rows = [(word, row) for word, row in zip(words, vectors, strict=True) if word != NO_VECTOR]
    path.write_text("".join(f"{word} {' '.join(map(str, row))}\n" for word, row in rows))
    return path


def write_gold(folder):
    (gold := folder / "gold.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in GOLD.items()))
    return gold


def scores(index, word, method, **options):
    found = index.translate(word, "qaa", method=method, **{"k": 1000} | options).translations
    return {each.word: each.score for each in found}


@cache
def distance(first, second):
    if not first or not second:
        return len(first + second)
    changed = distance(first[1:], second[1:]) + (first[0] != second[0])
    return min(changed, 1 + distance(first[1:], second), 1 + distance(first, second[1:]))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rerank")
    with Index(folder / "index") as index:
        add(index, "en", images(ENGLISH, 1))
        add(index, "qaa", images(FOREIGN, 1))
        result = index.train_reranker(
            GOLD,
            "qaa",
            source_vectors=write_vec(folder / "qaa.vec", FOREIGN, MAPPED),
            target_vectors=write_vec(folder / "en.vec", ENGLISH, MEANINGS),
        )
        yield SimpleNamespace(index=index, result=result, place=folder / "index")


@pytest.fixture
def copy(trained, tmp_path):
    trained.index.close()
    subprocess.run(["cp", "-R", trained.place, tmp_path / "copy"], check=True)
    with Index(tmp_path / "copy") as index:
        yield index
    shutil.rmtree(tmp_path / "copy")


def test_both_signals_beat_either(trained):
    text, both, concrete = trained.result.models
    assert (text.model, both.model, concrete.model) == ("txt", "txt+img", "txt+img+cnc")
    assert [each.evaluated for each in text.most_concrete.values()] == [12, 60, PICTURED - 1]
    alone = text.top1, trained.result.images_alone.top1
    assert min(alone) > 0.3
    assert min(both.top1, concrete.top1) > max(alone) + 0.1


def test_eval_leaves_out_every_word_that_was_learnt_from(trained):
    reranked, calibrated = trained.index.report(
        {"qaa": DICTIONARY}, methods=["reranked", "calibrated"]
    ).evaluations
    assert reranked.evaluated == calibrated.evaluated == trained.result.words_left
    assert reranked.trained_words == WORDS - reranked.evaluated
    assert reranked.top1 > calibrated.top1
    assert trained.index.eval(DICTIONARY, "qaa").evaluated == PICTURED


def test_unrelated_word_vectors_score_at_chance(copy, tmp_path):
    """A map with more dimensions than pairs would be perfect on any test word that it had seen."""
    noise = np.random.default_rng(1).standard_normal((2, WORDS, 320)).round(2)
    result = copy.train_reranker(
        DICTIONARY,
        "qaa",
        source_vectors=write_vec(tmp_path / "qaa.vec", FOREIGN, noise[0]),
        target_vectors=write_vec(tmp_path / "en.vec", ENGLISH, noise[1, :, :40]),
    )
    assert result.models[0].top1 < 0.06
    assert result.models[1].top1 > result.images_alone.top1 - 0.1


def test_a_word_falls_back_on_the_signal_it_has(trained):
    index = trained.index
    assert list(scores(index, NO_VECTOR, "reranked", k=10)) == list(
        scores(index, NO_VECTOR, "calibrated", k=10)
    )
    by_text = list(index.translate_many(FOREIGN[PICTURED:], "qaa", method="reranked"))
    assert {(each.images, each.translations[0].avgmax) for each in by_text} == {(0, None)}
    assert np.mean([each.translations[0].word == GOLD[each.word] for each in by_text]) > 0.4
    with pytest.raises(UnknownWordError):
        index.translate("nonesuch", "qaa", method="reranked")


def test_a_score_does_not_depend_on_k_or_the_filter(trained):
    whole = scores(trained.index, "w4", "reranked")
    assert list(scores(trained.index, "w4", "reranked", k=3).items()) == list(whole.items())[:3]
    filtered = scores(trained.index, "w4", "reranked", min_concreteness=3)
    assert 0 < len(filtered) < PICTURED < len(whole)
    assert filtered == pytest.approx({word: whole[word] for word in filtered}, abs=1e-5)


def test_the_commands_do_not_import_torch(trained, tmp_path):
    gold = write_gold(tmp_path)
    script = """if True:
        import sys
        from cli.main import app
        place, gold, lexicon = sys.argv[1:]
        for command in (["translate", "w4"], ["eval", gold], ["lexicon", "-o", lexicon]):
            given = ["--from=qaa", "--method=reranked", "--index", place]
            assert not app([*command, *given], standalone_mode=False)
        assert "torch" not in sys.modules"""
    arguments = [sys.executable, "-c", script, trained.place, gold, tmp_path / "lexicon.tsv"]
    done = subprocess.run(arguments, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "qaa words that a model was trained on" in done.stderr
    first = next(iter(scores(trained.index, "w4", "reranked")))
    assert f"w4\t{first}\t1\t" in (tmp_path / "lexicon.tsv").read_text()


def test_an_outside_systems_scores(copy, tmp_path):
    """It offers the right word and two others, all alike, so that images must choose."""
    rows = [f"{FOREIGN[n]},{ENGLISH[n - other]},-2.5" for n in range(2, 100) for other in range(3)]
    (table := tmp_path / "scores.csv").write_text("\n".join(["Source,Target,Score", *rows]))
    given = [write_gold(tmp_path), "--from=qaa", "--scores", table, "--index", copy.place, "--json"]
    done = CliRunner().invoke(app, ["rerank", "train", *map(str, given)])
    text, both, _ = map(json.loads, done.stdout.splitlines())
    assert (text["model"], text["top1"], text["top10"]) == ("txt", pytest.approx(1 / 3), 1)
    assert both["top1"] > 0.85
    assert both["words_left"] == copy.eval(DICTIONARY, "qaa", method="reranked").evaluated
    assert GOLD["w50"] in scores(copy, "w50", "reranked", k=3)


def test_a_missing_or_damaged_model(copy, tmp_path):
    with pytest.raises(InputError, match="no reranker from en to qaa"):
        copy.translate(ENGLISH[0], "en", "qaa", method="reranked")
    with pytest.raises(InputError, match="`target_vectors`, or else `scores`"):
        copy.train_reranker(DICTIONARY, "qaa", source_vectors="qaa.vec")
    (model,) = (tmp_path / "copy" / "models").glob("*reranked*")
    model.write_bytes(model.read_bytes()[:100])
    with pytest.raises(IndexFormatError, match="train it again"):
        copy.translate("w4", "qaa", method="reranked")


def test_the_maps():
    spaces = Spaces(WordVectors(FOREIGN, MAPPED), WordVectors(ENGLISH, MEANINGS))
    seeds, columns = {word: [GOLD[word]] for word in FOREIGN[50:]}, np.arange(WORDS)
    found = {}
    for mapper in Mapper:
        scorer = spaces.scorer(mapper, spaces.fit(mapper, seeds), FOREIGN, ENGLISH, WORDS)
        found[mapper] = np.array([scorer.scores(word, columns) for word in FOREIGN[:50]])
        assert np.mean(found[mapper].argmax(axis=1) == columns[:50]) > 0.4

    foreign, native = (
        oracle.unit(each - each.mean(axis=0)) for each in map(oracle.unit, (MAPPED, MEANINGS))
    )
    left = np.vstack([foreign[50:], 0.1**0.5 * np.eye(24)])
    matrix = np.linalg.lstsq(left, np.vstack([native[50:], np.zeros((24, 16))]))[0]
    cosines = oracle.unit(foreign @ matrix) @ native.T
    csls = (2 * cosines - np.sort(cosines, axis=0)[-10:].mean(axis=0))[:50]
    expected = (csls - csls.mean(axis=1, keepdims=True)) / csls.std(axis=1, keepdims=True)
    np.testing.assert_allclose(found[Mapper.CSLS], expected, atol=0.01)


def likeness(word):
    return {
        other: 1 - distance(word, other) / max(len(word), len(other))
        for other in ENGLISH[:PICTURED]
    }


def standardised(found):
    values = np.array([found[word] for word in ENGLISH[:PICTURED]])
    return (values - values.mean()) / values.std()


def test_edit_distance(trained):
    assert scores(trained.index, FOREIGN[1].upper(), "edit") == pytest.approx(likeness(FOREIGN[1]))


def test_combinations_with_another_index(copy, index):
    add(index, "en", images(ENGLISH, 2))
    add(index, "qaa", dict(list(images(FOREIGN, 2).items())[1:]))
    copy.combine("qaa", weights=[1, 0.5, 2], indexes=[index.place], image_method="avgmax")
    for word, other in ((FOREIGN[3], 2), (FOREIGN[0], 0)):
        expected = standardised(scores(copy, word, "avgmax"))
        if other:
            expected += other * standardised(scores(index, word, "avgmax"))
        if np.ptp(list(likeness(word).values())):
            expected += 0.5 * standardised(likeness(word))
        found = scores(copy, word, "combined")
        np.testing.assert_allclose(
            [found[each] for each in ENGLISH[:PICTURED]], expected, atol=0.01
        )

    result = copy.combine("qaa", dictionary=DICTIONARY, indexes=[index.place])
    *alone, combined = (each.top1 for each in result.models)
    assert combined > max(alone) + 0.15
    assert min(result.weights) > 0.1
    judged = copy.eval(DICTIONARY, "qaa", method="combined")
    assert judged.trained_words + judged.evaluated == PICTURED > judged.evaluated
    assert result.words_left == judged.evaluated
    for weights in ([1], [0, 0], [1, -1], [1, np.nan]):
        with pytest.raises(InputError, match=r"[Ww]eights"):
            copy.combine("qaa", weights=weights)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"2 3\ncat 1 2\ndog 1 2 3\n", 'line 2: .* 3 numbers, but "cat" has 2'),
        (b"cat 1 2\ndog 1 x\n", "line 2: .* not a number"),
        (b"cat 1 2\n\ndog 1 nan\n", "line 3: .* NaN"),
        (b"cat 1 2\ndog 1 1e99\n", "line 2: .* infinite"),
        (b"cat\ndog\n", "line 1: "),
        (b"cat\t1\t2\n", "line 1: .* spaces"),
        (b"cat 1 2\n\xe9 1 2\n", "line 2: .* not UTF-8"),
    ],
)
def test_a_bad_vector_file_names_its_line_and_fault(tmp_path, content, message):
    (file := tmp_path / "words.vec").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_vectors(file, (), 10)


@pytest.mark.parametrize("row", ["a\tb\thigh", "a\tb\tnan", "a\tb", "\tb\t1", "a\tb\t1\t2"])
def test_a_bad_score_names_its_line(tmp_path, row):
    (file := tmp_path / "scores.tsv").write_text(f"word\ttranslation\tscore\nc\td\t1\n{row}\n")
    with pytest.raises(InputError, match="line 3: "):
        read_pair_scores(file)
