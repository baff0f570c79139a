import numpy as np
import pytest

from engine import Index, UnknownWordError
from tests.support import add

WORDS = [
    "Polish",
    "polish",
    "Straße",
    "cafe\u0301",
    "قِطَّة",
    "عَلَم",
    "عِلْم",
    "أب",
    "שָׁלוֹם",
    "ılık",
    "ilik",
    "می‌رود",
]


@pytest.fixture(scope="module")
def spelt(tmp_path_factory):
    with Index(tmp_path_factory.mktemp("words") / "index") as index:
        add(
            index,
            "tr",
            {word: [vector] for word, vector in zip(WORDS, np.eye(len(WORDS)), strict=True)},
        )
        yield index


@pytest.mark.parametrize(
    ("typed", "matched"),
    [
        ("Polish", {"Polish"}),
        (" polish ", {"polish"}),
        ("POLISH", {"Polish", "polish"}),
        ("STRASSE", {"Straße"}),
        ("caf\xe9", {"caf\xe9"}),
        ("CAFE\u0301", {"caf\xe9"}),
        ("قطة", {"قِطَّة"}),
        ("عِلْم", {"عِلْم"}),
        ("علم", {"عَلَم", "عِلْم"}),
        ("שלום", {"שָׁלוֹם"}),
        ("ILIK", {"ılık"}),
        ("İLİK", {"ilik"}),
    ],
)
def test_the_closest_tier_of_spellings_is_used(spelt, typed, matched):
    lookup = spelt.translate(typed, "tr", "tr")
    assert set(lookup.matched) == matched
    assert lookup.images == len(matched)


@pytest.mark.parametrize(
    ("typed", "close"), [("cafe", "caf\xe9"), ("plish", "Polish"), ("اب", "أب"), ("میرود", "می‌رود")]
)
def test_other_differences_are_spelling_and_get_suggestions(spelt, typed, close):
    with pytest.raises(UnknownWordError) as raised:
        spelt.translate(typed, "tr", "tr")
    assert raised.value.suggestions[0] == close
