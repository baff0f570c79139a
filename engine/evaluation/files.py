"""One file name for several languages."""

import os
from collections.abc import Sequence
from pathlib import Path

from index_config.errors import InputError
from index_config.layout import File

PLACEHOLDER = "{lang}"


def for_language(name: File, language: str) -> Path:
    # The shell leaves ~ alone inside the quotes that the braces call for.
    return Path(os.path.expanduser(os.fspath(name).replace(PLACEHOLDER, language)))  # noqa: PTH111


def for_languages(names: Sequence[File], languages: Sequence[str]) -> dict[str, Path]:
    """Each language's dictionary, from a file for each or from one name with {lang} in it."""
    if len(names) == 1 and PLACEHOLDER in os.fspath(names[0]):
        names = [names[0]] * len(languages)
    if len(names) != len(languages):
        asked = f"{len(languages)} language{'s' * (len(languages) != 1)}"
        raise InputError(
            f"There are {asked} but {len(names)} file{'s' * (len(names) != 1)}. Give one "
            f"dictionary for each `source`, in order, or one name with {PLACEHOLDER} in it."
        )
    require_distinct(languages)
    return {
        language: for_language(name, language)
        for language, name in zip(languages, names, strict=True)
    }


def require_distinct(languages: Sequence[str]) -> None:
    if twice := [each for each in languages if languages.count(each) > 1]:
        raise InputError(f"{twice[0]} is given twice: evaluate one dictionary for each language.")
