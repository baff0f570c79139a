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
