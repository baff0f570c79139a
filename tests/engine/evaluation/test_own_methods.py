"""A researcher's own method, and the baselines that are written in the same way. Synthetic data."""

import numpy as np
import pytest

from engine import Index
from tests.support import add, clustered_words

WORDS = 30


def unit(rows):
    rows = np.asarray(rows, np.float64)
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def avgmin(word, candidates):
    """A whole method: each picture's cosine to the candidate's least similar one, averaged."""
    return [(word.images @ images.T).min(axis=1).mean() for images in candidates.images]


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    sizes = np.random.default_rng(0).integers(1, 7, WORDS)
    words = {lang: clustered_words(lang, sizes, 12, seed) for seed, lang in ((1, "id"), (2, "en"))}
    with Index(tmp_path_factory.mktemp("own") / "index") as index:
        for lang, vectors in words.items():
            add(index, lang, vectors)
        # Rounded as the index rounds them, so that near ties fall the same way.
        stored = (
            [unit(rows).astype(np.float16).astype(float) for rows in each.values()]
            for each in words.values()
        )
        yield index, *stored


def expected_scores(name, foreign, native):
    if name == "avgmin":
        return np.array([[(f @ e.T).min(1).mean() for e in native] for f in foreign])
    cosines = unit([f.mean(0) for f in foreign]) @ unit([e.mean(0) for e in native]).T
    if name == "centroid":
        return cosines
    rows, columns = (np.sort(each)[:, -10:].mean(1) for each in (cosines, cosines.T))
    return 2 * cosines - rows[:, None] - columns


@pytest.mark.parametrize("method", [avgmin, "centroid", "csls"])
def test_translate_and_eval_agree_with_the_definition(bench, method):
    index, foreign, native = bench
    expected = expected_scores(getattr(method, "__name__", method), foreign, native)
    for n in range(WORDS):
        found = index.translate(f"id{n}", "id", k=5, method=method).translations
        best = np.argsort(-expected[n])[:5]
        assert [each.word for each in found] == [f"en{m}" for m in best]
        assert [each.score for each in found] == pytest.approx(expected[n, best], abs=1e-4)

    # Fewer candidates do not change a word's neighbourhood.
    among = expected[:20, :20]
    ranks = (among >= among.diagonal()[:, None]).sum(axis=1)
    result = index.eval({f"id{n}": f"en{n}" for n in range(20)}, "id", method=method)
    assert [each.rank for each in result.word_results] == ranks.tolist()
    assert 0 < result.top1 < 1


def test_an_own_method_reaches_the_page(bench, tmp_path):
    index, gold = bench[0], {f"id{n}": f"en{n}" for n in range(WORDS)}
    report = index.report({"id": gold}, methods=[avgmin, "avgmax"], by="images")
    index.write_html(report, str(tmp_path / "report.html"))
    page, own = (tmp_path / "report.html").read_text(), report.evaluations[0]
    assert f">avgmin</td><td>30</td><td>100.0%</td><td>{own.mrr:.3f}</td>" in page
    assert "Best and worst cases, by avgmin" in page
    assert own.comparisons[0].baseline == "avgmax"
