import unicodedata

import pytest

from engine.export.alphabet import Alphabet
from index_config.errors import InputError

LISTED = "a b ɓ ch d e ɛ n ny ŋ o z '"


@pytest.mark.parametrize(
    ("code", "listed", "expected"),
    [
        (
            "qac",
            "",
            "A æsa -an áŋa azu|B Ba bu|Ɓ ɓa|C ca|E éa ezu|Ɛ ɛa Ɛ́b|F fa|N nzu|Ŋ ŋa|O o|Z zu",
        ),
        ("sv", "", "A apa|Z zon|Å år|Ä äta|Ö öl"),
        ("cs", "", "C cena|Č čaj|H hora|Ch chata|I inkoust"),
        ("cy", "", "C cyw|Ch chwech|L lwc|Ll llaw"),
        ("tr", "", "I Irmak ışık|İ iğne İp"),
        ("ar", "", "ا أسد|ب بَيْت|ق قطة"),
        ("qaa", "", "… 2 10|А ай|Я яр"),
        ("zh", "", "G 狗|J 家|M 猫"),
        ("ko", "", "ㄱ 고양이 까치|ㅈ 집"),
        (
            "qac",
            LISTED,
            "A azo a'a|Ɓ Ɓa|Ch cha CHE Cho|D da|E éa ez|N nza|Ny nya|Ŋ ŋa|' 'a|C ca|X xa",
        ),
        ("qac", "Zz, CHch, Aa, Áá", "Z za|Ch cha|A az|Á áa"),
        ("qac", "B b A a", "B bb ba|A a"),
        ("qac", "t ß s < &", "T t|Ss ßa|S ssa sa|< <|& &"),
        ("qac", "я ш а", "Я яр|Ш ша|А ай"),
    ],
)
def test_words_come_under_their_letters_in_order(code, listed, expected):
    sections = [(letter, words) for letter, *words in map(str.split, expected.split("|"))]
    words = [word for _, own in sections for word in own]
    for given in (listed, unicodedata.normalize("NFD", listed)):
        assert Alphabet(code, given).sections(sorted(words)) == sections


def test_letters_that_the_list_lacks_are_named():
    assert Alphabet("qac", LISTED).unlisted(["Xé-ŋa", "chiɗa 2"]) == ("ɗ", "i", "x")
    assert Alphabet("qac").unlisted(["xi"]) == ()


@pytest.mark.parametrize(
    ("listed", "cause"),
    [("abcdef", "spaces between"), ("a b c B", '"b" in two places'), ("a \ufffd", "be a letter")],
)
def test_a_list_that_is_no_alphabet_is_refused(listed, cause):
    with pytest.raises(InputError, match=cause):
        Alphabet("qac", listed)
