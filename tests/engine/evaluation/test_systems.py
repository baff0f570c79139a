"""Outside systems and several indexes in one table. Synthetic data."""

import json
from xml.etree import ElementTree

import numpy as np
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from cli.main import app
from engine import Index
from engine.evaluation.outside import Scores
from engine.export.plots import write_plots
from index_config.errors import InputError
from ingest import Vectors
from tests.support import clustered_words, oracle, write_vectors

GOLD = {f"id{n}": f"en{n}" for n in range(24)}
ABSENT = {"small": {"id3", "en5"}, "large": {"id7", "en9", "en27"}}


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    """Two models' indexes. Each lacks some words, and the second numbers its words otherwise."""
    folder, vectors = tmp_path_factory.mktemp("systems"), {}
    for model, dimension in (("small", 6), ("large", 12)):
        with Index(folder / f"{model}-index") as index:
            for seed, lang in enumerate(("en", "id"), 1):
                words = clustered_words(lang, [3] * 30, dimension, seed)
                words = {word: rows for word, rows in words.items() if word not in ABSENT[model]}
                if model == "large":
                    words |= {"EN2": words["en2"]} if lang == "en" else {"a": words["id0"]}
                vectors[model, lang] = words
                file = write_vectors(folder / f"{model}-{lang}.parquet", words)
                index.ingest(Vectors(file), lang, model=f"lab/{model}")
    (folder / "dict.id").write_text("".join(f"{word}\t{other}\n" for word, other in GOLD.items()))
    return folder, vectors


@pytest.fixture(scope="module")
def large(bench):
    with Index(bench[0] / "large-index") as index:
        yield index


def test_an_outside_table_earns_only_what_it_lists(large):
    table = {
        "ID0": {"En0": 2e-30, "en1": 1e-30},
        "id1": {"en1": -5, "en2": 1e20, "en3": -5 + 1e-12, "en28": 9, "unknown": 9},
        "id2": {"en2": 1, "en4": 1},
        "id3": {"en4": 1},
        "id4": {"unknown": 1},
    }
    result = large.eval(GOLD, "id", scores=table, method="avgmax")
    ranks = {each.word: each.rank for each in result.word_results if each.rank}
    assert ranks == {"id0": 1, "id1": 3, "id2": 1.5}
    assert [each.score for each in result.word_results[:2]] == [2e-30, 1e20]
    assert (result.method, result.model, result.evaluated, result.answered) == (
        "scores",
        None,
        22,
        4,
    )
    assert (result.top1, result.top20) == pytest.approx((1.5 / 22, 3 / 22))
    assert result.estimated_ranks == 0
    ours, lead = large.eval(GOLD, "id", method="avgmax"), result.comparisons[0]
    assert (lead.baseline, lead.difference) == ("avgmax", pytest.approx(result.mrr - ours.mrr))
    assert lead.p_value < 0.01


@pytest.mark.parametrize("ending", ["tsv", "csv", "parquet", "jsonl"])
def test_a_lexicon_is_an_outside_table_and_no_dictionary(large, tmp_path, ending):
    large.publish(file := tmp_path / f"lexicon.{ending}", "id", k=40, method="avgmax")
    gold = {word: other for word, other in GOLD.items() if other != "en2"}
    ours, theirs = large.report({"id": gold}, methods="avgmax", scores=file).evaluations
    assert 0 < ours.top1 < 1
    assert (theirs.top1, theirs.mrr) == (ours.top1, pytest.approx(ours.mrr, abs=0.02))
    with pytest.raises(InputError, match="dictionary"):
        large.eval(file, "id")


def test_our_own_scores_from_outside_give_our_own_results(bench, large):
    english = bench[1]["large", "en"]
    table = {word: oracle.scores(rows, english) for word, rows in bench[1]["large", "id"].items()}
    for scores in table.values():
        del scores["EN2"]
    gold = {word: other for word, other in GOLD.items() if other != "en2"}
    ours, theirs = large.report(
        {"id": gold}, methods="avgmax", scores=Scores(table, "mine"), by="concreteness"
    ).evaluations
    assert 0 < theirs.top1 < 1
    assert (theirs.system, theirs.breakdowns) == ("mine", ours.breakdowns)
    assert {(each.difference, each.p_value) for each in theirs.comparisons} == {(0, 1)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scores": {"en0": {"id0": 1}}}, "swapped"),
        ({"scores": {"id0": "en0"}}, "translation: score"),
        ({"scores": {"id0": {"en0": float("nan")}}}, "finite number"),
        ({"scores": 3}, "a file or a nested dict"),
        ({"indexes": "large-index/../large-index"}, "given twice"),
    ],
)
def test_a_mistake_is_named(bench, large, monkeypatch, options, message):
    monkeypatch.chdir(bench[0])
    with pytest.raises(InputError, match=message):
        large.report({"id": GOLD}, **options)


def test_models_and_tables_meet_on_the_same_words_and_candidates(bench, monkeypatch, tmp_path):
    folder, vectors = bench
    monkeypatch.chdir(tmp_path)
    for run in ("a", "b"):
        (tmp_path / run).mkdir()
        (tmp_path / run / "out.id.csv").write_text("word,translation,score\nid0,en0,1\nid1,en0,1\n")
    arguments = [
        *("eval", folder / "dict.id", "--from", "id", "--method", "avgmax", "--candidates", "all"),
        *("--index", folder / "small-index", "--index", folder / "large-index", "--by", "images"),
        *("--scores", "a/out.{lang}.csv", "--scores", "b/out.{lang}.csv", "--json"),
        *("--ranks", "r.parquet", "--latex", "t.tex", "--report", "p.html", "--plot", "f/plot.svg"),
    ]
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    small, large, first, _ = lines = list(map(json.loads, done.stdout.splitlines()))
    systems = ["avgmax (small)", "avgmax (large)", "a/out", "b/out"]
    assert [each["system"] for each in lines] == systems
    assert [each["model"] for each in lines] == ["lab/small", "lab/large", None, None]
    assert {(each["evaluated"], each["candidates"]) for each in lines} == {(20, 27)}
    assert (first["answered"], first["top20"]) == (2, 1 / 20)
    assert "a/out offers a candidate for 2 of 20" in done.stderr

    offered = vectors["small", "en"].keys() & vectors["large", "en"].keys()
    for model, line in (("small", small), ("large", large)):
        english, ranks = {word: vectors[model, "en"][word] for word in offered}, []
        for n in set(range(24)) - {3, 5, 7, 9}:
            scores = oracle.scores(vectors[model, "id"][f"id{n}"], english)
            ranks.append(sum(score >= scores[f"en{n}"] for score in scores.values()))
        assert line["mrr"] == pytest.approx(np.mean(1 / np.array(ranks)))
    lead = large["comparisons"][0]
    assert lead["baseline"] == systems[0]
    assert lead["difference"] == pytest.approx(large["mrr"] - small["mrr"])
    assert {each["baseline"] for each in first["comparisons"]} == set(systems[:2])

    assert set(pq.read_table("r.parquet")["model"].to_pylist()) == {"lab/small", "lab/large", None}
    for name in ("t.tex", "p.html"):
        assert "Models: lab/small, lab/large" in (tmp_path / name).read_text()
    for name in ("plot.svg", "plot-images.svg"):
        assert set(systems) < {each.text for each in ElementTree.parse(f"f/{name}").iter()}


def test_a_plot_named_pdf_is_one(large, tmp_path):
    (file,) = write_plots(large.report({"id": GOLD}), str(tmp_path / "plot.PDF"), "mrr")
    assert file.read_bytes().startswith(b"%PDF")
