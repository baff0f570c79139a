import numpy as np
import pytest

from engine.glosses import Glosser
from engine.glosses.consensus import consensus
from engine.glosses.names import Kind
from index_config.errors import InputError, ModelError
from tests.engine.glosses.synthetic import showing


@pytest.fixture(scope="module")
def glosser(english):
    return Glosser(english)


def words(glosses):
    return [gloss.word for gloss in glosses]


@pytest.mark.parametrize("word", ["zebra", "kettle", "canoe", "pineapple", "swim"])
def test_a_picture_gets_its_name(english, glosser, word):
    assert words(glosser.best(showing(english, word), 1)) == [word]


def test_the_everyday_name_beats_the_narrower_ones(english, glosser):
    pictures = showing(english, "rocking chair", "folding chair", "swivel chair", "wing chair")
    assert words(glosser.best(pictures, 1)) == ["chair"]


def test_synonyms_do_not_crowd_the_first_places(english, glosser, monkeypatch):
    alike = {"airplane", "aeroplane", "plane"}
    pictures = showing(english, "airplane", "truck")
    thinned = alike.intersection(words(glosser.best(pictures, 5)))
    monkeypatch.setattr(Glosser, "_thin_out", lambda *_: None)
    crowded = alike.intersection(words(glosser.best(pictures, 5)))
    assert len(thinned) == 1 < len(crowded)


def test_best_is_the_order_of_the_scores_among_any_subset(english, glosser):
    rng = np.random.default_rng(0)
    pictures = showing(english, "kettle", count=4, noise=0.3)
    scores = glosser.scores(pictures)
    for among in (np.ones(len(scores), bool), rng.random(len(scores)) < 0.01):
        expected = [slot for slot in np.argsort(-scores, kind="stable") if among[slot]][:50]
        best = glosser.best(pictures, 50, among)
        assert [gloss.slot for gloss in best] == expected
        assert [gloss.score for gloss in best] == scores[expected].tolist()
        assert words(best) == [glosser.words[slot] for slot in expected]
        sure = [gloss.confidence for gloss in best]
        assert sure == sorted(sure, reverse=True) and 0 <= sure[-1] <= sure[0] <= 1


def test_confidences_add_up_to_one_at_most(english, glosser):
    sets = [showing(english, word, count=4) for word in english.words[::200]]
    totals = [sum(g.confidence for g in best) for best in glosser.best_of_each(sets, 50)]
    assert 0.9 < max(totals) <= 1


def test_confidence_is_low_when_the_right_name_is_no_candidate(english, glosser):
    pictures = showing(english, "zebra")
    among = np.isin(glosser.words, ["horse", "kettle", "canoe"])
    assert glosser.best(pictures, 1)[0].confidence > 0.7
    assert glosser.best(pictures, 1, among)[0].confidence < 0.1


def test_an_answer_depends_on_no_other_word_nor_on_k(english, glosser):
    sets = [showing(english, "canoe", count=1 + n % 5, noise=0.5, seed=n) for n in range(70)]
    together = [best[:3] for best in glosser.best_of_each(sets, 9)]
    assert together == [glosser.best(pictures, 3) for pictures in sets]


def test_no_filter_changes_a_confidence(english, glosser):
    pictures = showing(english, "kettle", "teapot", count=3, noise=0.1)
    whole = glosser.best(pictures, 6)
    among = np.isin(glosser.words, words(whole[1::2]))
    assert glosser.best(pictures, 3, among) == whole[1::2]


def test_unrelated_pictures_get_no_sure_name(english, glosser):
    names = ("zebra", "kettle", "violin")
    things = [showing(english, word, noise=0.6, seed=n) for n, word in enumerate(names)]
    assert all(glosser.best(each, 1)[0].confidence >= 0.7 for each in things)
    assert glosser.best(np.concatenate(things), 1)[0].confidence < 0.3


@pytest.mark.parametrize(("word", "nursery"), [("pig", "piggy"), ("dog", "doggy")])
def test_a_nursery_word_gives_way(english, glosser, word, nursery):
    assert words(glosser.best(showing(english, word, nursery), 1)) == [word]


def test_the_medium_is_no_gloss(english, glosser):
    pictures = showing(english, "emoji", "emoji", "tiger")
    assert english.words[(english.vectors @ (pictures[0] - english.bias)).argmax()] == "emoji"
    assert "emoji" not in words(glosser.best(pictures, 5))


def test_pictures_that_agree_outweigh_strays(english):
    good = showing(english, "canoe", count=3, noise=0.1)
    strays = [showing(english, word) for word in ("zebra", "kettle", "violin", "pizza", "tulip")]
    pictures = np.concatenate([good, *strays])
    mean = pictures.mean(axis=0) / np.linalg.norm(pictures.mean(axis=0))
    target = showing(english, "canoe")[0]
    assert 1 - consensus(pictures, english.usual_picture) @ target < (1 - mean @ target) / 4


@pytest.mark.parametrize("guess", ["gorilla", "turban", "black"])
def test_a_person_is_never_given_a_guess(english, glosser, guess):
    pictures = showing(english, "man", "face", "person", "woman", guess)
    plain = np.argsort(-(english.vectors @ (pictures[0] - english.usual_picture)))[:50]
    assert english.words.index(guess) in plain
    offered = glosser.best(pictures, len(english))
    assert guess not in words(offered)
    assert english.kinds[offered[0].slot] in (Kind.PERSON, Kind.PERSONAL)


@pytest.mark.parametrize("word", ["gorilla", "mosque"])
def test_those_names_are_given_to_the_things_themselves(english, glosser, word):
    assert words(glosser.best(showing(english, word), 1)) == [word]


def test_nothing_asked_is_nothing_given(english, glosser):
    pictures = showing(english, "zebra")
    assert glosser.best(pictures, 0) == []
    assert glosser.best(pictures, 5, np.zeros(len(english), bool)) == []
    assert list(glosser.best_of_each([], 5)) == []


def test_unusable_pictures_are_refused(glosser):
    with pytest.raises(InputError, match="needs a picture"):
        glosser.best(np.empty((0, 512), np.float32), 5)
    with pytest.raises(ModelError, match="768 dimensions, and the names 512"):
        glosser.best(np.ones((1, 768), np.float32), 5)
