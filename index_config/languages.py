"""Language codes and names."""

import re
from collections.abc import Collection
from functools import cache
from typing import Any

from index_config.errors import UnknownLanguageError
from index_config.words import spelling, storable

MOST_CHOICES = 6
# What may follow a name without changing it, as in "Hakka Chinese" or "Indonesian (id)".
_AFTERWORD = re.compile(r"\s*\(.*\)$|\s+(?:language|chinese)$", re.IGNORECASE)


def language_code(text: str, known: Collection[str] = ()) -> str:
    """The BCP 47 code for a code or a name: `id`, `ind` and `Indonesian` all give `id`.

    A code in lower case is never taken for a name. Codes in `known` are returned at once, which
    spares a lookup the language tables.
    """
    if text in known:
        return text
    given = text.strip()
    code = _as_code(given)
    if code and (given[:2].islower() or (len(given) == 2 and given.isupper())):
        return code
    meant, choices = readings(given), possible_languages(given)
    if len(meant) == len(choices) == 1:
        return meant[0]
    if choices:
        listed = ", or ".join(f"{each} for {language_name(each)}" for each in choices)
        raise UnknownLanguageError(f'Which language is "{text}"? Give its code: {listed}.')
    raise UnknownLanguageError(
        f'"{text}" is not a language. Give a BCP 47 code such as id, a name such as '
        "Indonesian, or a private code from qaa to qtz."
    )


def possible_languages(text: str) -> list[str]:
    """Its `readings`, and where those leave doubt, the languages whose names begin with it."""
    # "Mono" is a name for Bodo in some language, but in English it names four others.
    begun = [] if _as_code(text) or _by_name(text, "en") else _names_that_begin(text)
    return list(dict.fromkeys([*readings(text), *begun]))


def readings(text: str) -> list[str]:
    """Every language that the text may stand for: as a name, in English or not, and as a code."""
    code = _as_code(text)
    for name in (text, _AFTERWORD.sub("", text)):
        english, other = _by_name(name, "en"), code or _by_name(name, "und")
        if english and other and not kinship(english, other):
            return [english, other]
        if found := other or english:
            return [found]
    return []


def kinship(code: str, other: str) -> int:
    """3 for one code, 2 for forms of one language, 1 within a macrolanguage, and otherwise 0."""
    from langcodes.data_dicts import MACROLANGUAGES

    first, second = (each.partition("-")[0] for each in (code, other))
    family = MACROLANGUAGES.get(first, first) == MACROLANGUAGES.get(second, second)
    return (code == other) + (first == second) + family


@cache
def language_name(code: str) -> str:
    """The language's name in English, or the code itself where it has none.

    The first call loads the name tables, which takes a moment: call it only to show a name.
    """
    import langcodes

    name = langcodes.Language.get(code).display_name()
    return code if name.startswith("Unknown") else name


def named(code: str) -> str:
    """A language as messages give it: `Indonesian (id)`, or the bare code if it has no name."""
    name = language_name(code)
    if name.endswith(")"):
        return f"{name[:-1]}, {code})"
    return code if name == code else f"{name} ({code})"


def _as_code(text: str) -> str | None:
    import langcodes

    valid = langcodes.tag_is_valid(text) and langcodes.Language.get(text).language
    return langcodes.standardize_tag(text) if valid else None


def _by_name(name: str, written_in: str) -> str | None:
    """Whole names only: `langcodes.find` takes any prefix, and so Karen for Kare."""
    found = _names(written_in).get(_name_key(name))
    return _as_code(found[0].decode()) if found else None


def _names_that_begin(name: str) -> list[str]:
    codes = (_as_code(code.decode()) for _, code in _names("en").items(f"{_name_key(name)} "))
    return sorted(set(filter(None, codes)))[:MOST_CHOICES]


def _name_key(name: str) -> str:
    from language_data.names import normalize_name

    return str(normalize_name(storable(spelling(name))))


@cache
def _names(written_in: str) -> Any:
    from language_data.names import load_trie
    from language_data.util import data_filename

    return load_trie(data_filename(f"trie/{written_in}/name_to_language.marisa"))
