import numpy as np
import pytest

from engine.glosses import Glosser, Names, own_names, reads_any_language
from index_config.errors import InputError, ModelError
from index_config.models import MODEL_PRESETS
from tests.engine.glosses.synthetic import Lookup, showing

SWAHILI = {"punda milia": "zebra", "birika": "kettle", "mtumbwi": "canoe", "sokwe": "gorilla"}


@pytest.fixture(scope="module")
def swahili(english):
    return own_names(list(SWAHILI), Lookup(english), english, list(SWAHILI.values()))


def test_a_gloss_is_embedded_in_place_of_its_word(english):
    encoder = Lookup(english)
    names = own_names(
        [" ua ", "Okra", "ogelea", "ua"], encoder, english, ["x", "", "Swim", "flower"]
    )
    assert names.words == ["ua", "Okra", "ogelea"]
    assert encoder.asked[:: len(english.prompts)] == [
        "a photo of a flower.",
        "a photo of an okra.",
        "a photo of someone swimming.",
    ]


def test_a_list_alone_offers_only_its_words_and_can_say_none_of_these(english, swahili):
    glosser = Glosser(english, Names.from_bytes(swahili.to_bytes()), offer_english=False)
    assert glosser.words == list(SWAHILI)
    [known] = glosser.best(showing(english, "kettle"), 1)
    assert (known.word, known.confidence > 0.7) == ("birika", True)
    assert glosser.best(showing(english, "violin"), 1)[0].confidence < 0.3


def test_a_list_of_one_word_is_not_sure_of_it(english):
    glosser = Glosser(english, own_names(["canoe"], Lookup(english), english), offer_english=False)
    assert glosser.best(showing(english, "pizza"), 5)[0].confidence < 0.3


def test_added_words_join_the_english_ones_without_repeats(english):
    own = own_names(["kereru", "Zebra"], Lookup(english), english, ["wood pigeon", None])
    glosser = Glosser(english, own)
    assert len(glosser.words) == len(glosser.concreteness) == len(english) + 1
    assert "zebra" not in glosser.words
    for shown, word in (("wood pigeon", "kereru"), ("zebra", "Zebra"), ("kettle", "kettle")):
        assert glosser.best(showing(english, shown), 1)[0].word == word


def test_a_users_word_for_an_ape_is_withheld_from_a_person(english, swahili):
    pictures = showing(english, "man", "face", "person", "woman", "gorilla")
    offered = Glosser(english, swahili, offer_english=False).best(pictures, 9)
    assert {gloss.word for gloss in offered} == SWAHILI.keys() - {"sokwe"}


def test_joining_replaces_words_and_keeps_links(english, swahili):
    later = own_names(["birika", "lamp"], Lookup(english), english, ["teapot", None])
    assert swahili.joined(later).texts[-3:] == ["a gorilla", "a teapot", "a lamp"]
    joined = english.joined(later)

    def links(names):
        return {(names.words[one], names.words[other]) for one, other in names.broader.tolist()}

    assert links(joined) == {pair for pair in links(english) if "lamp" not in pair}


def test_unusable_lists_are_refused(english, swahili):
    with pytest.raises(InputError, match="no words"):
        own_names([], Lookup(english), english)
    with pytest.raises(InputError, match="cannot be used: no word"):
        own_names(["a", " "], Lookup(english), english)
    other = Names(**vars(swahili) | {"vectors": np.ones((4, 8), np.float32)})
    with pytest.raises(ModelError, match="another model"):
        Glosser(english, other)


def test_only_the_default_model_is_known_to_need_english():
    assert [reads_any_language(model) for model in MODEL_PRESETS.values()] == [False, True]
