from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import binomtest

from engine.evaluation.protocol import Metric
from engine.evaluation.statistics import accuracy, compare, mean_accuracy


def results(values):
    return [
        SimpleNamespace(word=n, **dict.fromkeys(map(str, Metric), float(value)))
        for n, value in enumerate(values)
    ]


@pytest.mark.parametrize(("right", "words"), [(0, 5), (7, 20), (270, 270), (400, 1000)])
def test_intervals_of_hits_are_wilsons(right, words):
    expected = binomtest(right, words).proportion_ci(method="wilson")
    found = accuracy(results([1] * right + [0] * (words - right)))
    assert found.intervals["top1"] == pytest.approx(tuple(expected), abs=1e-6)


def test_intervals_of_reciprocal_ranks_and_of_means_cover_the_truth():
    random, truth = np.random.default_rng(0), np.mean(1 / np.arange(1, 6))
    samples = [accuracy(results(1 / random.integers(1, 6, 150))) for _ in range(900)]
    means = [mean_accuracy(samples[start : start + 3]) for start in range(0, 900, 3)]
    for group in (samples, means):
        covered = [each.intervals["mrr"][0] <= truth <= each.intervals["mrr"][1] for each in group]
        assert 0.92 < np.mean(covered) < 0.985


@pytest.mark.parametrize(("wins", "losses"), [(9, 3), (5, 5), (0, 0), (2, 14)])
def test_the_paired_test_on_hits_is_the_sign_test(wins, losses):
    ours, theirs = [1] * wins + [0] * losses + [1] * 30, [0] * wins + [1] * losses + [1] * 30
    test = compare(results(ours), results(theirs), "baseline")[1]
    assert test.difference == pytest.approx((wins - losses) / len(ours))
    assert test.p_value == pytest.approx(
        binomtest(wins, wins + losses).pvalue if wins else 1, abs=0.01
    )
