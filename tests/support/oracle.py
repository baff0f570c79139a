"""The papers' definitions in plain float64, sharing no code with the engine."""

import numpy as np


def unit(vectors):
    vectors = np.asarray(vectors, np.float64)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def avgmax(foreign, native):
    return float((unit(foreign) @ unit(native).T).max(axis=1).mean())


def scores(foreign, vocabulary):
    return {word: avgmax(foreign, images) for word, images in vocabulary.items()}


def assert_best(lookup, expected, k):
    """The lookup holds the best `k` of `expected`, in order, up to float16 rounding."""
    shown = [each.avgmax for each in lookup.translations]
    assert shown == sorted(shown, reverse=True)
    assert len({each.word for each in lookup.translations}) == len(shown)
    np.testing.assert_allclose(
        shown, [expected[each.word] for each in lookup.translations], atol=1e-3
    )
    np.testing.assert_allclose(shown, sorted(expected.values(), reverse=True)[:k], atol=1e-3)


def maxmax(foreign, native):
    return float((unit(foreign) @ unit(native).T).max())


def calibrated(source, target):
    """docs/methods.md's formula, for languages small enough that nothing is sampled."""
    source, target = (
        {word: unit(rows) for word, rows in side.items()} for side in (source, target)
    )
    rows = np.concatenate(list(target.values()))
    centre = rows.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(rows.T))
    whiten = axes / np.sqrt(variances + 0.5 * variances.mean())
    trust = len(source) / (len(source) + 10)
    source_centre = (
        trust * np.concatenate(list(source.values())).mean(axis=0) + (1 - trust) * centre
    )
    length = np.linalg.norm((rows - centre) @ whiten, axis=1).mean()
    natives = [(images - centre) @ whiten / length for images in target.values()]
    centroids = unit([native.mean(axis=0) for native in natives])

    table = []
    for images in source.values():
        foreign = unit((images - source_centre) @ whiten)
        best = np.array([(foreign @ native.T).max(axis=1).mean() for native in natives])
        table.append(0.6 * best + 0.4 * centroids @ unit([foreign.mean(axis=0)])[0])
    table = np.array(table)
    temperature = 0.6 * table.std(axis=1).mean()
    weights = np.exp(table / temperature) * (table >= np.sort(table)[:, -32:][:, :1])
    votes = (weights / weights.sum(axis=1, keepdims=True)).sum(axis=0)
    table -= temperature * np.log(1 + votes / 0.05)
    return {
        word: dict(zip(target, row, strict=True)) for word, row in zip(source, table, strict=True)
    }
