"""A language's own candidates: words that have no pictures, kept with their text vectors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from engine.arrays import Doubles
from engine.glosses import Names
from engine.npz import bundle, unbundle
from index_config.errors import DamageError, IndexFormatError

Glossed = Mapping[str, str]
"""Words, each with the English gloss that stands for it, or with empty text."""


@dataclass(frozen=True, eq=False)
class OwnWords:
    """`files` holds what each ingested list gave, by its origin, the latest last.

    `names` has a row for each of `listed`, in order, and `concreteness` a rating.
    """

    files: Mapping[str, Glossed]
    names: Names
    concreteness: Doubles

    @cached_property
    def listed(self) -> dict[str, str]:
        return joined(list(self.files.values()))

    def to_bytes(self) -> bytes:
        names = np.frombuffer(self.names.to_bytes(), np.uint8)
        return bundle({"files": self.files}, {"names": names, "concreteness": self.concreteness})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            about, arrays = unbundle(data, "list of words")
            names = Names.from_bytes(arrays["names"].tobytes())
            return cls(about["files"], names, arrays["concreteness"])
        except (IndexFormatError, KeyError):
            raise DamageError("A list of words in the index is missing or damaged") from None


def joined(lists: Sequence[Glossed]) -> dict[str, str]:
    """A word that is in several lists has its gloss from the last."""
    return {word: gloss for each in lists for word, gloss in each.items()}
