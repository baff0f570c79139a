import subprocess
import sys

import numpy as np
import pytest
import wordfreq

from engine.methods.calibrated.frequencies import SCRIPTS, commonness, list_for
from tests.support import ENVIRONMENT, add, clustered_words


@pytest.mark.parametrize(
    ("codes", "name"),
    [
        ("en en-GB en-x-mine en-Latn-US", "en"),
        ("pt-BR", "pt"),
        ("no nb", "nb"),
        ("sr sr-Cyrl sr-Latn hr bs", "sh"),
        ("zh zh-Hans cmn zh-Hans-TW", "zh"),
        ("gd cy eu gl af nn yue arz sw vi qaa hi-Latn zh-Hant zh-TW ms-Arab qaa-x-en", None),
    ],
)
def test_only_a_languages_own_list_is_used(codes, name):
    assert {list_for(code) for code in codes.split()} == {name}


def test_the_named_lists_exist():
    assert SCRIPTS.keys() <= wordfreq.available_languages("small").keys()


@pytest.mark.parametrize(
    ("code", "word", "listed"),
    [
        ("en", "Lamp", "lamp"),
        ("tr", "KAPI", "kapı"),
        ("ar", "قِطَّة", "قطة"),
        ("sr", "мачка", "mačka"),
        ("zh", "猫", "猫"),
        ("ja", "猫", "猫"),
        ("ko", "고양이", "고양이"),
    ],
)
def test_words_are_found_in_any_script_with_no_tokenizer(code, word, listed):
    zipf = 9 + np.log10(wordfreq.get_frequency_dict(list_for(code), "small")[listed])
    found = commonness([word, f"{word} {word}", "qqxz"], code)
    assert found == pytest.approx([min(zipf, 4.75) - 3, 0, 0], abs=1e-5)


def test_the_common_synonym_comes_first_where_the_target_has_a_list(index):
    english, foreign = (clustered_words(code, [4] * 20, 48, len(code)) for code in ("w", "id"))
    images = english.pop("w0")
    english |= {"canine": images, "dog": images, "a dog": images}
    for code, words in (("en", english), ("gd", english), ("id", foreign)):
        add(index, code, words)

    def scores(target, **options):
        lookup = index.translate("id0", "id", target, k=100, **options)
        return lookup.method, {each.word: each.score for each in lookup.translations}

    (name, likely), (_, plain) = scores("en"), scores("en", method="calibrated")
    assert (name, list(likely)[:3]) == ("likely", ["dog", "canine", "a dog"])
    gains = {word: likely[word] - plain[word] for word in plain}
    assert gains["a dog"] == gains["w5"] == 0
    assert gains["canine"] / gains["dog"] == pytest.approx(
        (wordfreq.zipf_frequency("canine", "en") - 3) / 1.75, abs=1e-3
    )
    assert scores("en", search="neighbours") == (name, likely)
    assert next(index.lexicon("id")).translation == "dog"
    assert index.eval({"id0": ["dog"]}, "id").method == "calibrated"

    assert scores("gd") == ("calibrated", scores("gd", method="likely")[1])
    assert [each.name for each in index.method_choices("id", "gd") if each.default] == [
        "calibrated"
    ]

    cold = (
        "import sys; from engine import Index; "
        "found = Index(sys.argv[1]).translate('id0', 'id', search='scan'); "
        "print(found.translations[0].word, 'wordfreq' in sys.modules)"
    )
    command = [sys.executable, "-c", cold, index.place]
    assert subprocess.check_output(command, env=ENVIRONMENT, text=True) == "dog False\n"
