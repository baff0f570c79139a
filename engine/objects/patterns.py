"""Textual patterns, such as `a picture|photo of a|an *`, and the words that fill their slots."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.arrays import Ints
from engine.files.corpus import tokens_of
from engine.files.rows import read_lines
from index_config.errors import InputError

SLOT = "*"


@dataclass(frozen=True)
class Pattern:
    """`choices` holds the tokens that are allowed at each distance from the slot."""

    choices: Mapping[int, tuple[str, ...]]

    def slots(self, text: Ints, positions: Ints, ids: Mapping[str, int]) -> Ints:
        """Those of `positions` that it fits."""
        for distance, tokens in self.choices.items():
            allowed = np.zeros(len(ids), bool)
            allowed[[ids[token] for token in tokens if token in ids]] = True
            positions = positions[allowed[text[positions + distance]]]
        return positions


def read_patterns(path: Path, encoding: str) -> list[Pattern]:
    patterns = []
    for number, line in enumerate(read_lines(path, encoding), start=1):
        if line.strip() and not line.lstrip().startswith("#"):
            try:
                patterns.append(_parsed(line))
            except ValueError as error:
                raise InputError(f"{path}, line {number}: {error}.") from None
    if not patterns:
        raise InputError(f"{path} has no patterns.")
    return patterns


def _parsed(line: str) -> Pattern:
    places: list[tuple[str, ...]] = []
    for part in line.split():
        if "|" not in part:
            places += [(token,) for token in tokens_of(part)]
            continue
        choices = [tokens_of(choice) for choice in part.split("|")]
        if any(len(choice) != 1 or choice == [SLOT] for choice in choices):
            raise ValueError(f'each choice in "{part:.60}" must be one word or one mark')
        places.append(tuple(token for (token,) in choices))
    if places.count((SLOT,)) != 1 or len(places) < 2:
        raise ValueError(f'a pattern has some words and one {SLOT}, as in "a picture of a|an *"')
    slot = places.index((SLOT,))
    return Pattern({at - slot: tokens for at, tokens in enumerate(places) if at != slot})
