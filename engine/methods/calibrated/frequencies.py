"""How common words are, by the lists of wordfreq (Speer 2022)."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats

# On the Zipf scale, where 3 is once in a million words and 6 is once in a thousand.
RAREST, COMMONEST = 3.0, 4.75

# wordfreq would answer for Basque with its Spanish list, and it is slow to import. So its lists are
# named here, by the script that each is in. The Vietnamese one lists syllables, and is left out.
_LISTS = {
    "Latn": "ca cs da de en es fi fil fr hu id is it lt lv ms nb nl pl pt ro sh sk sl sv tr",
    "Cyrl": "bg mk ru uk",
    "Arab": "ar fa ur",
    "Beng": "bn",
    "Deva": "hi",
    "Grek": "el",
    "Hans": "zh",
    "Hebr": "he",
    "Jpan": "ja",
    "Kore": "ko",
    "Taml": "ta",
}
SCRIPTS = {code: script for script, codes in _LISTS.items() for code in codes.split()}
_SAME_LANGUAGE = {
    "arb": "ar",
    "bs": "sh",
    "cmn": "zh",
    "hr": "sh",
    "lvs": "lv",
    "no": "nb",
    "pes": "fa",
    "sr": "sh",
    "zsm": "ms",
}
_TRADITIONAL_CHINESE = {"TW", "HK", "MO"}


def list_for(code: str) -> str | None:
    """The name of the list that is in this language and script, if there is one."""
    language, *subtags = code.partition("-x-")[0].split("-")
    name = _SAME_LANGUAGE.get(language, language)
    script = next((each for each in subtags if len(each) == 4 and each.isalpha()), None)
    if name == "zh" and not script and _TRADITIONAL_CHINESE.intersection(subtags):
        return None
    # wordfreq transliterates Serbian from either script.
    if name in SCRIPTS and (script in (None, SCRIPTS[name]) or language == "sr"):
        return name
    return None


def commonness(words: Sequence[str], code: str) -> Floats:
    """For each word, how far its Zipf frequency is above `RAREST`. All 0 if there is no list.

    Words are looked up whole, so a phrase counts as rare, and no language needs a tokenizer.
    """
    if (name := list_for(code)) is None:
        return np.zeros(len(words), np.float32)
    from langcodes import Language
    from wordfreq import get_frequency_dict
    from wordfreq.preprocess import preprocess_text

    listed = get_frequency_dict(name, "small")
    spelt_as = Language.get("sr" if name == "sh" else name)
    shares = [listed.get(preprocess_text(word, spelt_as), 1e-9) for word in words]
    return np.asarray((9 + np.log10(shares)).clip(RAREST, COMMONEST) - RAREST, np.float32)
