"""Means, confidence intervals and paired tests over words. All are seeded."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from engine.arrays import Doubles
from engine.evaluation.protocol import Metric
from engine.evaluation.results import Accuracy, Comparison, WordResult

Z_95 = 1.959964
SIGN_FLIPS, FLIPS_AT_ONCE = 10_000, 500


def accuracy(results: Sequence[WordResult]) -> Accuracy:
    values = _metrics(results)
    means = values.mean(axis=0).tolist()
    # Wilson's interval, which stays honest near 0 and 1 and for few words. A reciprocal rank or a
    # tie varies less than a coin would, and counts as correspondingly more trials.
    intervals = {}
    for metric, mean, variance in zip(Metric, means, values.var(axis=0).tolist(), strict=True):
        coin = mean * (1 - mean)
        trials = len(values) * (coin + 1 / len(values)) / (variance + 1 / len(values))
        centre = (mean + Z_95**2 / (2 * trials)) / (1 + Z_95**2 / trials)
        half = Z_95 * (coin / trials + (Z_95 / (2 * trials)) ** 2) ** 0.5 / (1 + Z_95**2 / trials)
        intervals[metric.value] = (
            max(0.0, min(mean, centre - half)),
            min(1.0, max(mean, centre + half)),
        )
    return _accuracy(len({result.word for result in results}), means, intervals)


def mean_accuracy(parts: Sequence[Accuracy]) -> Accuracy:
    """Each part counts equally, and their errors are taken to be independent."""
    means, intervals = [], {}
    for metric in Metric:
        values = np.array([getattr(part, metric) for part in parts])
        margins = np.array([part.intervals[metric] for part in parts]) - values[:, None]
        below, above = np.linalg.norm(margins, axis=0) / len(parts)
        means.append(float(values.mean()))
        intervals[metric.value] = (means[-1] - float(below), means[-1] + float(above))
    return _accuracy(sum(part.evaluated for part in parts), means, intervals)


def compare(
    results: Sequence[WordResult], baseline: Sequence[WordResult], baseline_name: str
) -> tuple[Comparison, ...]:
    """A randomisation test: if the methods were alike, each word's lead could have either sign."""
    leads = _metrics(results) - _metrics(baseline)
    differing, observed = leads[leads.any(axis=1)], np.abs(leads.sum(axis=0))
    random, as_extreme = np.random.default_rng(0), np.zeros(len(Metric))
    for _ in range(SIGN_FLIPS // FLIPS_AT_ONCE):
        signs = 2.0 * random.integers(2, size=(FLIPS_AT_ONCE, len(differing)), dtype=np.int8) - 1
        as_extreme += (np.abs(signs @ differing) >= observed - 1e-9).sum(axis=0)
    p_values = (as_extreme + 1) / (SIGN_FLIPS + 1)
    return tuple(
        Comparison(baseline_name, metric.value, float(lead), float(p_value))
        for metric, lead, p_value in zip(Metric, leads.mean(axis=0), p_values, strict=True)
    )


def _accuracy(
    words: int, means: list[float], intervals: dict[str, tuple[float, float]]
) -> Accuracy:
    mrr, top1, top5, top10, top20 = means
    return Accuracy(words, mrr, top1, top5, top10, top20, intervals)


def _metrics(results: Sequence[WordResult]) -> Doubles:
    return np.array(list(map(attrgetter(*(metric.value for metric in Metric)), results)))
