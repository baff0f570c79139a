import numpy as np
import pytest

from engine import Index
from engine.methods.calibrated import fit as calibration
from tests.support import add, clustered_words, oracle

SIZES = [1, 2, 3, 5, 8, 13] * 10


def scores(index, word, **options):
    lookup = index.translate(word, "id", k=1000, **options)
    return {each.word: each.score for each in lookup.translations}


@pytest.fixture
def pair(index):
    english, foreign = (
        clustered_words("en", SIZES, 40, seed=1),
        clustered_words("id", SIZES[:30], 40, seed=2),
    )
    add(index, "en", english)
    add(index, "id", foreign)
    return english, foreign


def test_calibrated_scores_follow_the_documented_formula(index, pair):
    english, foreign = pair
    for word, expected in oracle.calibrated(foreign, english).items():
        for search in ("neighbours", "scan"):
            lookup = index.translate(word, "id", k=1000, search=search, method="calibrated")
            assert lookup.method == "calibrated"
            assert {each.word: each.score for each in lookup.translations} == pytest.approx(
                expected, abs=2e-3
            )
            avgmax = {each.word: each.avgmax for each in lookup.translations}
            assert avgmax == pytest.approx(oracle.scores(foreign[word], english), abs=1e-3)


def test_a_score_does_not_depend_on_the_filter_or_the_other_words_asked(index, pair):
    alone = scores(index, "id7")
    filtered = scores(index, "id7", min_concreteness=3.5)
    assert 0 < len(filtered) < len(alone)
    assert filtered.items() <= alone.items()
    _, together, _ = index.translate_many(["id1", "id7", "id20"], "id", k=1000)
    assert {each.word: each.score for each in together.translations} == alone
    assert index.translate("id7", "id", k=1).translations == together.translations[:1]


def test_statistics_are_kept_until_a_language_changes(index, pair, tmp_path, monkeypatch):
    english, foreign = pair
    fits, fit = [], calibration._fit
    monkeypatch.setattr(calibration, "_fit", lambda *given: fits.append(1) or fit(*given))
    fresh = index.translate("id3", "id")
    with Index(tmp_path / "index") as reopened:
        assert reopened.translate("id3", "id") == fresh
    assert len(fits) == 1

    add(index, "id", twin := {"twin": foreign["id3"][:2]})
    index.remove_words(["en5"], "en")
    del english["en5"]
    assert scores(index, "id3", method="calibrated") == pytest.approx(
        oracle.calibrated(foreign | twin, english)["id3"], abs=2e-3
    )
    assert len(fits) == 2


@pytest.mark.parametrize(("sources", "targets"), [(1, 1), (1, 2), (2, 2), (2, 50)])
def test_tiny_vocabularies(index, sources, targets):
    meanings = np.random.default_rng(0).standard_normal((targets, 1, 32)) + 1
    add(index, "en", {f"en{n}": meanings[n] for n in range(targets)})
    add(index, "id", {f"id{n}": meanings[n] + 0.3 * np.sin(np.arange(32)) for n in range(sources)})
    for n in range(sources):
        best = index.translate(f"id{n}", "id").translations[0]
        assert best.word == f"en{n}"
        assert np.isfinite([best.score, best.confidence]).all()


@pytest.mark.parametrize("search", ["neighbours", "scan"])
def test_searches_agree_with_exhaustive_scoring(corpus, search):
    path, english, foreign = corpus
    with Index(path) as index:
        for word in ("id0", "id2", "id3", "id4", "id5", "id6"):
            everything = index.translate(word, "id", k=len(english), search="scan").translations
            assert index.translate(word, "id", search=search).translations == everything[:10]
            found = index.translate(word, "id", method="maxmax", search=search).translations
            greatest = {
                each: oracle.maxmax(foreign[word], images) for each, images in english.items()
            }
            assert [each.score for each in found] == pytest.approx(
                sorted(greatest.values())[::-1][:10], abs=1e-3
            )
            assert [each.score for each in found] == pytest.approx(
                [greatest[each.word] for each in found], abs=1e-3
            )


def test_matches_average_to_avgmax(index, pair):
    english, foreign = pair
    matches = index.matches("id4", "en5", "id")
    nearest = (oracle.unit(foreign["id4"]) @ oracle.unit(english["en5"]).T).argmax(axis=1)
    assert {each.image.rank: each.nearest.rank for each in matches} == dict(
        enumerate(nearest + 1, start=1)
    )
    assert np.mean([each.cosine for each in matches]) == pytest.approx(
        oracle.avgmax(foreign["id4"], english["en5"]), abs=1e-3
    )
