"""Confidence and the likely method, on words and seeds that they were not fitted on."""

import numpy as np
import pytest

from benchmarks import confidence, confidence_tasks
from engine import Index
from engine.methods.registry import find_method


@pytest.fixture(scope="module")
def photos(real):
    return confidence.photographs(real)


@pytest.mark.parametrize("fitted_words_too", [False, True])
def test_sure_entries_are_right_and_cover_the_answerable_words(real, photos, fitted_words_too):
    random = np.random.default_rng(0)
    words = photos if fitted_words_too else confidence.half(photos, fitting=False)
    noisy = confidence_tasks.photographs(words, random, 0.6, 8, 8)
    methods = [find_method(name) for name in ("likely", "calibrated", "avgmax", "csls")]
    with Index(real.work / "photos-index") as index:
        for seen in confidence.run(index, confidence_tasks.cut("", noisy, random), methods):
            kept, right, answerable = confidence.sure([seen])
            assert right >= 0.7 * kept, (seen.method, seen.missing)
            if seen.method in ("likely", "calibrated"):
                assert right >= 0.6 * answerable, (seen.method, seen.missing)


def test_confidence_orders_keywords_by_how_often_they_are_right(real, keywords):
    gold = {
        each.word: each.gold for each in keywords.eval(real.dictionary("fr"), "fr").word_results
    }
    firsts = [
        (each.translations[0], each.word) for each in keywords.translate_many(gold, "fr", k=1)
    ]
    firsts.sort(key=lambda each: each[0].confidence)
    right = np.array([first.word in gold[word] for first, word in firsts])
    low, middle, high = map(np.mean, np.array_split(right, 3))
    assert low + 0.1 < middle < high - 0.1
    assert right[[not first.doubtful for first, _ in firsts]].mean() >= 0.7


def test_common_words_help_on_keywords_and_do_no_harm_on_photographs(real, keywords):
    methods = ("likely", "calibrated")
    report = keywords.report({"fr": real.dictionary("fr")}, methods=methods, candidates="all")
    likely, calibrated = report.evaluations
    assert likely.top1 >= calibrated.top1 + 0.07
    likely, calibrated = real.noisy_photos(0.6, 0, 0, *methods).evaluations
    assert likely.top1 >= calibrated.top1 - 0.01
