import numpy as np
import pytest

from engine import Index
from engine.files.dictionary import as_dictionary
from index_config.errors import InputError
from index_config.matching import Spellings
from index_config.words import folded, word_hash
from tests.support import add

SAME = [
    ("tr", "Işık", "ışık"),
    ("tr", "İZMİR", "izmir"),
    ("tr", "Istanbul", "istanbul"),
    ("de", "istanbul", "İstanbul"),
    ("fa", "\u0643\u064a\u0643", "\u06a9\u06cc\u06a9"),
    ("fa", "ماه\u0649", "ماه\u06cc"),
    ("fa", "کتاب\u200c", "کتاب"),
    ("fa", "۴٥", "45"),
    ("ar", "\u06a9رس\u06cc", "\u0643رس\u064a"),
    ("ar", "ﻛﺘﺎﺏ", "كِتَاب"),
    ("ur", "را\u0647", "را\u06c1"),
    ("fr", "aujourd'hui", "aujourd’hui"),
    ("fr", "oeuf", "œuf"),
    ("fr", "pomme\xa0de  terre", "pomme de terre"),
    ("uk", "м'яч", "мʼяч"),
    ("haw", "Hawai`i", "Hawaiʻi"),
    ("en", "T\u2011shirt", "t-shirt"),
    ("de", "Fahr\xadrad\u200e", "Fahrrad"),
    ("ja", "ねこ", "ネコ"),
    ("ja", "ﾊﾟﾝﾀﾞ", "パンダ"),
    ("ja", "Ｔシャツ", "Tシャツ"),
    ("ro", "\u015fo\u0163", "\u0219o\u021b"),
    ("ru", "елка", "ёлка"),
    ("ru", "Ёж", "еж"),
    ("ru", "соба\u0301ка", "собака"),
    ("el", "σκύλοσ", "σκύλος"),
    ("el", "ΣΚΥΛΟΣ", "σκύλος"),
    ("he", "ג'ירפה", "ג׳ירפה"),
    ("he", 'תנ"ך', "תנ״ך"),
    ("hi", "क्\u200dषमा", "क्षमा"),
    ("hi", "\u095bरा", "ज\u093cरा"),
    ("ml", "അവന്\u200d", "അവൻ"),
    ("th", "น\u0e49\u0e4d\u0e32", "น\u0e49\u0e33"),
    ("vi", "hoà", "hòa"),
]
MAYBE_OTHERS = [
    ("tr", "isik", "ışık"),
    ("fa", "نامهای", "نامه\u200cای"),
    ("fa", "می رود", "می\u200cرود"),
    ("ar", "عل\u064a", "عل\u0649"),
    ("ar", "مدرسه", "مدرسة"),
    ("ar", "عَلَم", "عِلْم"),
    ("ps", "سړ\u06cc", "سړ\u064a"),
    ("haw", "aina", "ʻāina"),
    ("en", "ice cream", "ice-cream"),
    ("en", "tshirt", "t-shirt"),
    ("de", "Baer", "Bär"),
    ("pl", "lodz", "łódź"),
    ("ru", "за\u0301мок", "замо\u0301к"),
    ("be", "елка", "ёлка"),
    ("el", "ποτε", "ποτέ"),
    ("he", "גירפה", "ג׳ירפה"),
    ("hi", "जरा", "ज\u093cरा"),
    ("ja", "かき", "カギ"),
    ("vi", "do", "đỏ"),
]


@pytest.mark.parametrize(("language", "typed", "word"), SAME)
def test_keyboard_variants_and_optional_marks_match(language, typed, word):
    spellings = Spellings({word, f"{word}s"}, language)
    assert spellings.matching(typed) == [word]
    assert spellings.completions(typed, 1) == [word]


@pytest.mark.parametrize(("language", "typed", "word"), MAYBE_OTHERS)
def test_what_could_be_another_word_is_suggested_first(language, typed, word):
    spellings = Spellings({word, f"{typed}s", f"{typed} x"}, language)
    assert spellings.matching(typed) == []
    assert spellings.suggestions(typed)[0] == word


@pytest.mark.parametrize(
    ("language", "typed", "closer", "other"),
    [
        ("ru", "все", "все", "всё"),
        ("ru", "ВСЁ", "всё", "все"),
        ("ja", "ﾊｼ", "ハシ", "はし"),
        ("en", "O'Neil", "O’Neil", "o’neil"),
        ("tr", "KIR", "kır", "kir"),
        ("ar", "عَلم", "عَلَم", "علم"),
        ("fa", "ش\u064aر", "ش\u06ccر", "شِ\u06ccر"),
    ],
)
def test_a_closer_word_is_never_pooled_with_another(language, typed, closer, other):
    assert Spellings({closer, other}, language).matching(typed) == [closer]


def test_phrases_and_slips_are_suggested_before_words_that_merely_look_alike():
    spellings = Spellings({"label", "apel merah", "jus apel", "kapel", "apelsin"}, "id")
    assert spellings.suggestions("apel") == ["apel merah", "jus apel", "kapel", "apelsin"]
    assert spellings.suggestions("lobal") == ["label"]


def test_the_forms_that_stored_data_depends_on_stay_as_released():
    assert folded(" Işık’ネコ\u0643ß ") == "işık’ネコ\u0643ss"
    assert word_hash("ışık") == 10376614832100640429


@pytest.fixture
def index(tmp_path):
    axes = np.eye(4)
    with Index(tmp_path / "index") as index:
        for code, words in {
            "tr": ["ışık", "Kur’an", "kır", "kir"],
            "en": ["light", "Qur’an", "Polish", "polish"],
        }.items():
            add(index, code, {word: [axis] for word, axis in zip(words, axes, strict=True)})
        yield index


def test_every_verb_follows_the_rule(index):
    gold = {"Işık": "LIGHT", "ışık": "light", "kur'an": "qur'an", "KIR": "Polish", "kir": "polish"}
    found = index.eval(as_dictionary(gold, ("tr", "en")), "tr", method="avgmax")
    assert [each.rank for each in found.word_results] == [1, 1, 1, 1]
    assert {each.images for each in found.word_results} == {1}
    assert index.complete("KUR'", "tr") == ["Kur’an"]
    assert [each.word for each in index.browse("tr", containing="r'a").words] == ["Kur’an"]

    assert index.accept("IŞIK", "Light", "tr").translation == "light"
    index.accept("ışık", "sun’s ray", "tr")
    index.accept("ışık", "Sun's ray", "tr")
    index.correct("ışık", "LIGHT", "Light", "tr")
    standing = index.standing("Işık", "tr")
    assert (standing.accepted, standing.rejected) == (("sun’s ray", "Light"), ("light",))
    with pytest.raises(InputError, match="Polish, polish"):
        index.accept("kir", "POLISH", "tr")
