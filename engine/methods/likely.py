"""The calibrated score, plus how common the target word is.

    likely(f, e) = calibrated(f, e) + weight * temperature * commonness(e)

Synonyms have much the same pictures, and the common one is the word that a person would say.
"""

from dataclasses import replace

import numpy as np

from engine.methods.base import Pair
from engine.methods.calibrated.frequencies import list_for
from engine.methods.calibrated.method import Calibrated
from engine.methods.calibrated.query import Calibration
from engine.reader import Reader

COMMONNESS_WEIGHT = 0.6


class Likely(Calibrated):
    name, label = "likely", "Pictures and common words"

    def calibration(self, pair: Pair) -> Calibration:
        plain = super().calibration(pair)

        def favouring_common_words() -> Calibration:
            weight = np.float32(COMMONNESS_WEIGHT * plain.temperature)
            return replace(plain, penalties=plain.penalties - weight * plain.commonness)

        return pair.kept(self.name, favouring_common_words)

    def is_ready(self, reader: Reader, source: str, target: str) -> bool:
        """Without a list it still runs, and gives the calibrated scores."""
        return list_for(target) is not None
