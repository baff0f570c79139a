import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from engine import Index
from engine.arrays import unit_rows
from engine.lookup.senses import _joined
from tests.support import add, run
from tests.support.glossing import pictures_of, put

UNRELATED = "guitar", "tomato", "bicycle", "candle", "owl", "beach"


def mixed(carrots, hammers):
    return np.concatenate([pictures_of("carrot", carrots), pictures_of("hammer", hammers)])


@pytest.fixture(scope="module")
def words(tmp_path_factory):
    with Index(tmp_path_factory.mktemp("senses") / "index") as index:
        junk = np.concatenate([pictures_of(name, 1) for name in UNRELATED])
        put(index, "gd", {"dà": mixed(4, 3), "aon": pictures_of("owl", 6), "sgudal": junk})
        put(index, "ga", {"dhá": mixed(1, 1)})
        put(
            index,
            "en-GB",
            {name: pictures_of(name, seed=1) for name in ("carrot", "hammer", "owl")},
        )
        yield index


@pytest.mark.parametrize("target", ["en", "en-GB"])
def test_each_thing_gets_its_translation_by_gloss_and_by_pictures(words, target):
    found = words.translate("dà", "gd", target, split=True)
    senses = [(each.translations[0].word, len(each.rows)) for each in found.found_senses]
    assert senses == [("carrot", 4), ("hammer", 3)]
    groups = [tuple(i.content_hash for i in each.images) for each in words.explain(found).senses]
    assert groups == [each.pictures for each in found.found_senses]
    assert words.translate_senses("dà", "gd", target)[0].lookup.found_senses == found.found_senses
    assert words.translate("dà", "gd", target).found_senses == ()


def test_it_needs_no_other_word_and_no_indexed_one(words):
    found = words.translate("dhá", "ga", split=True).found_senses
    assert {each.translations[0].word for each in found} == {"carrot", "hammer"}
    found = words.translate_vectors(mixed(2, 3), split=True).found_senses
    assert [(set(each.rows), each.pictures) for each in found] == [({2, 3, 4}, ()), ({0, 1}, ())]


def test_one_thing_is_not_split_and_unrelated_pictures_are_no_sense(words):
    one, junk = (words.translate(word, "gd", split=True) for word in ("aon", "sgudal"))
    assert one.found_senses == junk.found_senses == ()
    assert [(each.coherent, len(each.images)) for each in words.explain(one).senses] == [(True, 6)]
    assert [(e.coherent, len(e.images)) for e in words.explain(junk).senses] == [(False, 6)]


def test_without_a_text_tower_a_lone_word_is_split_by_the_targets_strangers(index):
    random = np.random.default_rng(0)
    things = 1 + random.standard_normal((20, 64))

    def views(thing, count):
        return things[thing] + 0.3 * random.standard_normal((count, 64))

    add(index, "en", {f"en{thing}": views(thing, 3) for thing in range(20)})
    add(index, "gd", {"dà": np.concatenate([views(5, 4), views(9, 3)])})
    found = index.translate("dà", "gd", split=True).found_senses
    assert [each.translations[0].word for each in found] == ["en5", "en9"]


@pytest.mark.parametrize("bar", [0.1, 0.4, 0.7])
def test_groups_join_as_in_scipys_average_linkage(bar):
    units = unit_rows(np.random.default_rng(0).standard_normal((40, 4)))
    labels = fcluster(linkage(units, "average", "cosine"), 1 - bar, "distance")
    found = _joined(units @ units.T, [[row] for row in range(40)], bar)
    expected = {frozenset(np.flatnonzero(labels == label).tolist()) for label in labels}
    assert set(map(frozenset, found)) == expected


def test_the_terminal_shows_senses_briefly_and_names_no_other_group_a_sense(words):
    asked = "--from", "gd", "--index", words.place
    shown = run("translate", "dà", *asked).stdout
    assert "Sense 1, 4 images: carrot (" in shown
    assert "Sense 2, 3 images: hammer (" in shown
    shown = run("translate", "sgudal", "aon", "--explain", *asked).stdout
    assert "Like no others: 6 images" in shown
    assert "Sense" not in shown
