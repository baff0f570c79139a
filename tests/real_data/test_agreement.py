"""The searches' shortcuts against exhaustive scoring, on real drawings."""

import numpy as np


def test_the_default_lookup_finds_the_exhaustive_top_ten(keywords):
    words, everything = keywords.words("fr")[::4], len(keywords.words("en"))
    found = keywords.translate_many(words, "fr")
    exhaustive = keywords.translate_many(words, "fr", k=everything)
    agreeing = [
        each.score >= whole.translations[9].score
        for lookup, whole in zip(found, exhaustive, strict=True)
        for each in lookup.translations
    ]
    assert len(agreeing) == 10 * len(words) > 1000
    assert np.mean(agreeing) >= 0.999
