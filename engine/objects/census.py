"""One pass over a corpus, which counts each token, its neighbours, and the slots that it fills."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np
from scipy.sparse import coo_array, csr_array

from engine.arrays import Ints
from engine.objects.patterns import Pattern

# The token that stands before and after each text.
EDGE = ""


class Census:
    """Memory grows with the number of distinct pairs of neighbours, and not with the text."""

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self.ids: dict[str, int] = defaultdict(count().__next__)
        self._patterns, self._edge = patterns, self.ids[EDGE]
        self._reach = max((abs(at) for each in patterns for at in each.choices), default=1)
        self._parts: list[csr_array] = []

    def read(self, blocks: Iterable[list[str]]) -> None:
        text = margin = np.full(self._reach, self._edge)
        for tokens in blocks:
            ids = np.fromiter(map(self.ids.__getitem__, tokens), np.int64, len(tokens))
            self._count(text := np.concatenate([text[-2 * self._reach :], ids]))
        self._count(np.concatenate([text[-2 * self._reach :], margin]))

    def totals(self) -> tuple[csr_array, Ints]:
        """How often each token is followed by each other, and how often it fills a slot."""
        while len(self._parts) > 1:
            self._merge()
        size = len(self.ids)
        (whole,) = self._parts
        whole.resize(size, size + 1)
        return whole[:, 1:], whole[:, [0]].toarray()[:, 0]

    def _count(self, text: Ints) -> None:
        """The ends of `text` are only context: other calls count them."""
        positions = np.arange(self._reach, len(text) - self._reach)
        fitting = [pattern.slots(text, positions, self.ids) for pattern in self._patterns]
        slots = np.unique(np.concatenate([positions[:0], *fitting]))
        # Column 0 counts slots, and the others count the tokens that follow.
        rows = np.concatenate([text[positions], text[slots]])
        columns = np.concatenate([text[positions + 1] + 1, np.zeros_like(slots)])
        shape = len(self.ids), len(self.ids) + 1
        self._parts.append(coo_array((np.ones_like(rows), (rows, columns)), shape).tocsr())
        # Adding parts of like size spares adding each block to the whole.
        while len(self._parts) > 1 and self._parts[-2].nnz <= 2 * self._parts[-1].nnz:
            self._merge()

    def _merge(self) -> None:
        newer, older = self._parts.pop(), self._parts.pop()
        older.resize(newer.shape)
        self._parts.append(older + newer)
