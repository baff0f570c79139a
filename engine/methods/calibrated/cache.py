"""Keeping a language pair's calibration until it is stale."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from engine.arrays import Ints
from engine.methods.calibrated.query import Calibration
from engine.npz import Arrays, bundle, unbundle
from engine.pack.catalogue import Catalogue
from index_config.documents import Documents
from index_config.errors import PictolexError

# The fields with an entry for each slot, and their values at a slot that is not live.
_BY_SLOT = {"centroid_lengths": 1, "penalties": 0, "commonness": 0}


@dataclass(frozen=True)
class CalibrationCache:
    """It is only a cache, so an index that cannot be written to still answers."""

    places: Sequence[Documents] = ()
    name: str = ""

    def read(self, target: Catalogue, *stamps: str) -> Calibration | None:
        for stamp, arrays in self._stored():
            if stamp in stamps:
                order = _in_word_order(target)
                for field, blank in _BY_SLOT.items():
                    by_slot = np.full(len(target.live), blank, np.float32)
                    by_slot[order] = arrays[field]
                    arrays[field] = by_slot
                return _taken_from(arrays)
        return None

    def stale(self, recipe: str) -> tuple[Calibration, Arrays] | None:
        """One for other words, with its history. Its entries for each slot mean nothing now."""
        for stamp, arrays in self._stored():
            if stamp.startswith(recipe) and (calibration := _taken_from(arrays)) and arrays:
                return calibration, arrays
        return None

    def write(self, target: Catalogue, stamp: str, fitted: Calibration, history: Arrays) -> None:
        arrays = {each.name: np.asarray(getattr(fitted, each.name)) for each in fields(Calibration)}
        order = _in_word_order(target)
        arrays |= {field: arrays[field][order] for field in _BY_SLOT}
        for place in self.places:
            with suppress(OSError, PictolexError):
                place.write(self.name, bundle({"stamp": stamp}, arrays | history))
                return

    def _stored(self) -> Iterator[tuple[str, Arrays]]:
        for place in self.places:
            with suppress(OSError, PictolexError):
                about, arrays = unbundle(place.read(self.name), self.name)
                yield about["stamp"], arrays


def _taken_from(arrays: Arrays) -> Calibration:
    values: list[Any] = [arrays.pop(field.name) for field in fields(Calibration)]
    return Calibration(*(each if each.ndim else each.item() for each in values))


def _in_word_order(target: Catalogue) -> Ints:
    """Clients of one server number its words differently."""
    return np.array([target.slots[word] for word in sorted(target.slots)])
