import numpy as np
import pytest

from engine import PictolexError
from tests.support import oracle

GOOD = np.ones((2, 96))


@pytest.mark.parametrize("method", [None, "avgmax", "csls", "edit", "combined"])
def test_an_indexed_words_vectors_get_its_translations(gapped, vocabularies, method):
    images = 1e30 * vocabularies[1]["id4"].astype(float)
    found = gapped.translate_vectors(images, "Indonesian", word="id4", method=method, k=40)
    expected = gapped.translate("id4", "id", method=method, k=40)
    assert (found.word, found.source, found.matched, found.images) == ("id4", "id", (), 5)
    assert found.translations[0].word == "en4"
    indexed = {each.word: vars(each) for each in expected.translations}
    for each in found.translations:
        assert vars(each) == pytest.approx(indexed[each.word], abs=5e-3)


@pytest.mark.parametrize("method", [None, "maxmax", "centroid", "csls", "combined"])
def test_pictures_of_no_language(gapped, vocabularies, method):
    foreign = vocabularies[1]
    found = gapped.translate_vectors(foreign["id2"].tolist(), method=method, k=3)
    assert (found.source, len(found.translations)) == ("und", 3)
    assert (found.translations[0].word, found.translations[0].doubtful) == ("en2", False)
    assert gapped.translate_vectors(foreign["id50"], method=method).translations[0].doubtful


def test_any_number_of_pictures(gapped, vocabularies):
    english, foreign = vocabularies
    for images in (foreign["id2"][0], np.random.default_rng(0).integers(1, 9, (1500, 96))):
        found = gapped.translate_vectors(images, method="avgmax")
        oracle.assert_best(found, oracle.scores(np.atleast_2d(images), english), 10)


@pytest.mark.parametrize(
    ("vectors", "options", "message"),
    [
        (GOOD[:, :95], {}, r"shape \(2, 95\).* 96 values"),
        (GOOD[:0], {}, r"shape \(0, 96\)"),
        (GOOD[None], {}, r"shape \(1, 2, 96\)"),
        ([], {}, "shape"),
        ([[1, 2], [3]], {}, "array of numbers"),
        ("cat.jpg", {}, "array of numbers"),
        (GOOD * 1j, {}, "array of numbers"),
        (GOOD * [[1], [np.nan]], {}, r"vectors\[1\]` has a NaN"),
        (GOOD * [[0], [1]], {}, r"vectors\[0\]` is all zeros"),
        (GOOD, {"method": "edit"}, "needs the `word`"),
        (GOOD, {"source": "fr"}, "no .*fr"),
    ],
)
def test_bad_input_is_named(gapped, vectors, options, message):
    with pytest.raises(PictolexError, match=message):
        gapped.translate_vectors(vectors, **options)
