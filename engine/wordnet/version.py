"""Telling WordNet 3.0's offsets, which ImageNet uses, from those of other versions."""

import re
from collections.abc import Collection
from pathlib import Path

from index_config.errors import InputError

ENTITY, PERSON = "n00001740", "n00007846"
# The first and last synsets of the file noun.person.
FIRST_PERSON, LAST_PERSON = "n09483738", "n11408414"
# None of these is an offset in 3.0.
_IN_3_1 = {"n02086723": "dog", "n02124272": "cat", "n02961779": "car"}
_NAMES_3_1 = re.compile(r"\b(?:wordnet|p?wn)[ _-]?3\.?1\b", re.IGNORECASE)
_ADVICE = "ImageNet's offsets are those of WordNet 3.0."
# Named things have no parent, and make up half of some real files.
WHOLE_HIERARCHY, FEWEST_JUDGED, LEAST_OVERLAP = 70_000, 5, 0.1


def check_heading(text: str, path: Path, line: int) -> None:
    if _NAMES_3_1.search(text):
        raise InputError(f"{path}, line {line}: this file is for WordNet 3.1. {_ADVICE}")


def check_landmark(synset: str, path: Path, line: int) -> None:
    if synset in _IN_3_1:
        raise InputError(
            f'{path}, line {line}: {synset[1:]} is "{_IN_3_1[synset]}" in WordNet 3.1. {_ADVICE}'
        )


def check_overlap(synsets: Collection[str], known: Collection[str], holder: object) -> None:
    """Offsets are byte positions, so two versions share next to none."""
    if len(known) < WHOLE_HIERARCHY or len(synsets) < FEWEST_JUDGED:
        return
    if (found := sum(synset in known for synset in synsets)) < LEAST_OVERLAP * len(synsets):
        raise InputError(
            f"{holder} seems to be for WordNet 3.1 or another version: the hierarchy has {found:,} "
            f"of its {len(synsets):,} nouns. {_ADVICE}"
        )
