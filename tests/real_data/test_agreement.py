"""The shortlist by means, which only large languages use, against exhaustive scoring."""

import numpy as np

from engine.methods.base import Pair
from engine.methods.registry import find_method
from engine.search import searcher


def test_the_shortlist_by_means_finds_the_exhaustive_top_ten(keywords, monkeypatch):
    reader, words = keywords._reader, keywords.words("fr")
    source, target = map(reader.language, ("fr", "en"))
    scoring = find_method("likely").scoring(Pair(reader, source, reader.searcher(target)))
    everything = target.catalogue.candidates()
    monkeypatch.setattr(searcher, "MOST_SCANNED_WHOLE", 0)
    agreeing = [
        each.score >= bar
        for word, lookup in zip(
            words, keywords.translate_many(words, "fr", glosses=False), strict=True
        )
        for bar in [np.sort(scoring(source.images(source.find(word))).exact(everything))[-10]]
        for each in lookup.translations
    ]
    assert len(agreeing) == 10 * len(words) > 5000
    assert np.mean(agreeing) >= 0.999
