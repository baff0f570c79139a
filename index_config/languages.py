"""Language codes."""

from collections.abc import Collection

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
