"""One worker's share of an ingest."""

import re
from dataclasses import dataclass
from typing import Self

from index_config.errors import InputError
from index_config.words import folded, word_hash


@dataclass(frozen=True)
class Shard:
    """Whole words, chosen by a hash. Part 0 is part `of`, so workers may count from 0 or from 1."""

    part: int = 1
    of: int = 1

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(r"([0-9]{1,6})/([1-9][0-9]{0,5})", text.strip())
        if not found or int(found[1]) > int(found[2]):
            raise InputError(f'"{text}" is no shard: write K/N with K from 1 to N, such as 3/8.')
        return cls(int(found[1]), int(found[2]))

    def __contains__(self, word: str) -> bool:
        return self.of == 1 or word_hash(folded(word)) % self.of == self.part % self.of


WHOLE = Shard()
