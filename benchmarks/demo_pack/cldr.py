"""Reads emoji names from CLDR's annotations, for building the demo pack."""

import json
from collections.abc import Sequence
from pathlib import Path

from langcodes import standardize_tag

MIN_NAMED_SHARE = 0.95
# CLDR's Kalaallisut names are mostly Danish words.
EXCLUDED_LOCALES = frozenset({"kl"})


def read_names(annotations: Path, locale: str) -> dict[str, str]:
    """Character to name, from the locale's own file alone: nothing is inherited."""
    document = json.loads((annotations / locale / "annotations.json").read_bytes())
    entries = document["annotations"].get("annotations", {})
    return {character: entry["tts"][0] for character, entry in entries.items() if "tts" in entry}


def names_by_language(annotations: Path, characters: Sequence[str]) -> dict[str, list[str | None]]:
    """The characters' names in each base language that names nearly all of them."""
    languages = {}
    for locale in sorted(folder.name for folder in annotations.iterdir()):
        if "-" in locale or locale in EXCLUDED_LOCALES:
            continue
        names = read_names(annotations, locale)
        if sum(character in names for character in characters) >= MIN_NAMED_SHARE * len(characters):
            languages[standardize_tag(locale)] = [names.get(character) for character in characters]
    return languages
