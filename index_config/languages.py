"""Language codes."""

from collections.abc import Collection
from functools import cache

from index_config.errors import UnknownLanguageError


def language_code(text: str, known: Collection[str] = ()) -> str:
    """The BCP 47 code for a code or a name: `id`, `ind` and `Indonesian` all give `id`.

    Codes in `known` are returned at once, which spares a lookup the language tables.
    """
    if text in known:
        return text
    import langcodes

    given = text.strip()
    if langcodes.tag_is_valid(given) and langcodes.Language.get(given).language:
        return langcodes.standardize_tag(given)
    try:
        return langcodes.standardize_tag(langcodes.find(given))
    except (LookupError, ValueError):
        raise UnknownLanguageError(
            f'"{text}" is not a language. Give a BCP 47 code such as id, a name such as '
            "Indonesian, or a private code from qaa to qtz."
        ) from None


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
