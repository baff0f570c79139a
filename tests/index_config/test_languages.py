import pytest

from index_config.errors import UnknownLanguageError
from index_config.languages import language_code, named


@pytest.mark.parametrize(
    ("code", "spellings"),
    [
        ("id", ["id", "ind", "Id", "Indonesian", "bahasa indonesia", "Indonesian (id)"]),
        ("en", ["en", "EN", "English language"]),
        ("qaa", ["qaa"]),
        ("pt-BR", ["pt_br", "Brazilian Portuguese"]),
        ("he", ["iw"]),
        ("ga", ["ga", "Irish"]),
        ("gaa", ["gaa"]),
        ("pl", ["pol", "polski"]),
        ("ee", ["Ewe"]),
        ("sw", ["Kiswahili", "Swahili"]),
    ],
)
def test_language_codes(code, spellings):
    assert set(map(language_code, spellings)) == {code}


@pytest.mark.parametrize("given", ["", "xx", "../en", "und", "en/../..", "\udcff", "Thaiwan"])
def test_what_is_not_a_language_is_refused(given):
    with pytest.raises(UnknownLanguageError, match="is not a language"):
        language_code(given)


@pytest.mark.parametrize(
    ("given", "choices"),
    [
        ("Mon", "mnw for Mon, or mn for Mongolian"),
        ("Ga", "gaa for Ga, or ga for Irish"),
        ("Dan", "dnj for Dan, or da for Danish"),
        ("Aka-Bo", "akm for Aka-Bo"),
        ("Malayo", "mbp for Malayo, or ms for Malay"),
        ("Tonga", "to for Tongan.* toi for"),
        ("Mono", "mnr for Mono"),
    ],
)
def test_what_could_be_several_languages_is_asked_about(given, choices):
    with pytest.raises(UnknownLanguageError, match=choices):
        language_code(given, known=["mn", "ga"])


def test_names():
    assert named("id") == "Indonesian (id)"
    assert named("pt-BR") == "Portuguese (Brazil, pt-BR)"
    assert named("qab") == "qab"
