"""What words' mean pictures say of a proposed translation, whichever method proposed it.

A method's best candidate is only the best that the target has. When the right word is missing, the
candidate mostly belongs to another source word, whose pictures are nearer to it.
"""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Doubles, Floats, Ints, unit_rows
from engine.pack.catalogue import Catalogue
from engine.pack.language import SourceWord

CLUES = ("cosine", "lead", "claim", "few_sources", "cosine_if_few", "usual_lead", "crowding")
CENTRE_SAMPLE_WORDS, SAMPLE_WORDS = 1024, 64
# A language of this many words is half trusted to have a centre, and rivals, of its own.
FEW_WORDS = 10
CLAIMANTS, CLAIM_TEMPERATURE = 16, 0.05
# A source word that is just as near has the same pictures, so it is a synonym and no rival.
SAME_COSINE = 1e-3


class Witness:
    """Without a `source`, each word is judged as if its language had no other."""

    def __init__(self, source: Catalogue | None, target: Catalogue) -> None:
        self._target = _Centred(target, source or target)
        self._source = _Centred(source, target) if source else None
        self._few = _fewness(source) if source else 1.0
        # For each target word, once it has been proposed: the source words that are nearest it.
        self._claimants = np.full((len(target.live), CLAIMANTS), -1)
        self._claims = np.full((len(target.live), CLAIMANTS), -1, np.float32)
        self._known = np.zeros(len(target.live), bool)

        nearest = np.sort(self._target.cosines(self._target.rows(self._target.sample)))[:, -2:]
        self._crowding = float(nearest[:, 0].clip(min=0).mean())
        self._usual_lead = 0.0
        if self._source:
            own = self._source.sample
            table = self._target.cosines(self._source.rows(own))
            leads = _leads(self._margins(table.max(axis=1), table.argmax(axis=1), own[:, None]))
            self._usual_lead = (1 - self._few) * float(leads.mean())

    def clues(self, asked: Sequence[SourceWord], slots: Ints) -> Doubles:
        """A row of `CLUES` for each word, about the target word in its slot."""
        means = np.array([each.mean for each in asked])
        own = np.full((len(asked), max(len(each.slots) for each in asked)), -1)
        for row, each in zip(own, asked, strict=True):
            row[: len(each.slots)] = each.slots
        foreign = unit_rows(means - (self._source or self._target).centre)
        cosines = (foreign * self._target.rows(slots)).sum(axis=1, dtype=np.float64)
        margins = self._margins(cosines, slots, own)
        claim = -np.log1p(np.exp(-margins[:, 1:] / CLAIM_TEMPERATURE).sum(axis=1))
        clues = np.empty((len(asked), len(CLUES)))
        clues[:, :3] = np.column_stack([cosines, _leads(margins), claim])
        clues[:, 3:] = self._few, self._few, self._usual_lead, self._crowding
        clues[:, 4] *= cosines
        return clues

    def _margins(self, cosines: Floats | Doubles, slots: Ints, own: Ints) -> Doubles:
        """By how much each word's cosine beats zero, and then each of its rivals' cosines."""
        if self._source and len(new := np.unique(slots[~self._known[slots]])):
            table = self._source.cosines(self._target.rows(new))
            count = min(CLAIMANTS, table.shape[1])
            nearest = np.sort(np.argpartition(table, -count)[:, -count:])
            self._claimants[new, :count] = nearest
            self._claims[new, :count] = np.take_along_axis(table, nearest, axis=1)
            self._known[new] = True
        margins = cosines[:, None] - self._claims[slots].astype(np.float64)
        is_own = (self._claimants[slots][:, :, None] == own[:, None]).any(axis=2)
        margins[is_own | (np.abs(margins) < SAME_COSINE)] = np.inf
        return np.column_stack([cosines, margins])


class _Centred:
    """A language's mean pictures, less what they all share."""

    def __init__(self, words: Catalogue, other: Catalogue) -> None:
        self._words, self._slots = words, np.arange(len(words.live))
        self.sample = words.shuffled[:SAMPLE_WORDS]
        few = np.float32(_fewness(words))
        own, others = (
            _means(each, each.shuffled[:CENTRE_SAMPLE_WORDS]).mean(axis=0)
            for each in (words, other)
        )
        self.centre: Floats = (1 - few) * own + few * others
        squares = [np.einsum("ij,ij->i", each.means, each.means) for each in words.segments]
        along = words.mean_products(self.centre[None], self._slots)[:, 0]
        squared = np.concatenate(squares) - 2 * along + (self.centre * self.centre).sum()
        self._lengths = np.sqrt(squared.clip(min=1e-6))

    def rows(self, slots: Ints) -> Floats:
        rows: Floats = (_means(self._words, slots) - self.centre) / self._lengths[slots, None]
        return rows

    def cosines(self, rows: Floats) -> Floats:
        """(rows, slots). A slot that is not live gets -1."""
        found = self._words.mean_products(rows, self._slots).T
        found = (found - (rows * self.centre).sum(axis=1, keepdims=True)) / self._lengths
        return np.where(self._words.live, found, np.float32(-1))


def _means(words: Catalogue, slots: Ints) -> Floats:
    """As `words.means[slots]`, which would first copy every word's."""
    numbers = words.first_slots.searchsorted(slots, "right") - 1
    places = zip(numbers.tolist(), (slots - words.first_slots[numbers]).tolist(), strict=True)
    return np.array([words.segments[number].means[word] for number, word in places])


def _fewness(words: Catalogue) -> float:
    return FEW_WORDS / (FEW_WORDS + len(words.slots))


def _leads(margins: Doubles) -> Doubles:
    leads: Doubles = margins.min(axis=1).clip(min=0)
    return leads
