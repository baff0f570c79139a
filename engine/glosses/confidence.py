"""The probability that a gloss is right. What is left over is "none of these".

A logistic regression judges the best name on offer. The others share part of what it leaves, by
their scores, so that no filter changes a confidence. benchmarks/glosses/fit.py writes the weights.
"""

import json
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from engine.arrays import Doubles, Floats, Ints, spread, unit_rows
from engine.glosses.fits import damped
from engine.glosses.names import Kind, Names

WEIGHTS_FILE = Path(__file__).with_name("confidence.json")
FEATURES = (
    "bias",
    "lead",
    "lead of its family",
    "share",
    "fit",
    "shortfall",
    "cosine",
    "medium",
    "style",
    "several pictures",
    "likeness",
    "middle picture",
)
_SOFTNESS, _WIDEST_LEAD, _FULL_FIT, _FULL_LIKENESS = 0.5, 6.0, 4.5, 0.35
# No name of a medium fits a photograph much better than this.
_UNDRAWN = 2.0
# A picture's likeness is to its nearest among `_PEERS` others, or to the same quantile of more.
_PEERS, _MOST_PICTURES = 7, 64


@dataclass(frozen=True)
class Evidence:
    is_own: bool
    """Whether the best name on offer is from a user's list."""
    features: Doubles
    """Those of `FEATURES`, for that name."""
    shares: Doubles
    """Each name's share among all but that one, whose own is NaN."""


class Judge:
    def __init__(self, names: Names) -> None:
        self._names, self._is_own = names, names.kinds == Kind.OWN
        self._media = np.flatnonzero(names.kinds == Kind.MEDIUM)
        english = ~self._is_own
        self._usual_name = english.astype(np.float32) @ names.vectors / np.float32(english.sum())
        self._links = np.concatenate((names.broader, names.broader[:, ::-1], names.synonyms)).T

    def evidence(
        self, best: int, images: Floats, query: Floats, fits: Floats, scores: Floats
    ) -> Evidence:
        """`best` is a row of the names, and `query` the consensus of `images`."""
        names, is_own = self._names, bool(self._is_own[best])
        gaps = (scores - scores[best]).clip(-60, 60).astype(np.float64)
        soft, sharp = np.exp(_SOFTNESS * gaps), np.exp(gaps)
        rivals = self._is_own == is_own
        family = np.zeros(len(names), np.bool_)
        family[self._links[1][self._links[0] == best]] = family[best] = True
        rivals[best], soft[best] = False, 0
        name = names.vectors[best] - self._usual_name
        pair = unit_rows(damped(np.stack((name, query - names.usual_picture)), names))
        features = (
            1,
            _lead(1, soft[rivals].sum()),
            _lead(sharp[family].sum(), sharp[~family].sum()),
            -math.log(1 + soft.sum()),
            min(fits[best], _FULL_FIT),
            fits[best] - fits.max(),
            pair[0] @ pair[1],
            fits[self._media].max(initial=_UNDRAWN),
            # The main direction among pictures runs from photographs to drawings.
            (names.damping[:1] @ (query - names.usual_picture)).sum(),
            *(self._agreement(images, name) if len(images) > 1 else (0, 0, 0)),
        )
        sharp[best] = 0
        shares = sharp / max(sharp.sum(), 1e-30)
        shares[best] = np.nan
        return Evidence(is_own, np.array(features, np.float64), shares)

    def confidences(self, evidence: Evidence, rows: Ints) -> Doubles:
        """None is above that of a name with a higher score, and they add up to 1 at most."""
        fitted = _fitted()[calibration(self._names.preset, evidence.is_own)]
        odds = float(evidence.features @ [fitted[feature] for feature in FEATURES])
        first = 1 / (1 + math.exp(-max(odds, -60)))
        return np.fmin(first, (1 - first) * fitted["others"] * evidence.shares[rows])

    def _agreement(self, images: Floats, name: Floats) -> tuple[float, float, float]:
        """That there are several, how alike they are, and how well the middle one fits the name."""
        names = self._names
        if len(images) > _MOST_PICTURES:
            images = images[spread(len(images), _MOST_PICTURES)]
        distinctive = unit_rows(damped(images - names.usual_picture, names))
        nearest = 1 + math.ceil((len(images) - 1) / _PEERS)
        likeness = np.sort(distinctive @ distinctive.T)[:, -nearest].mean()
        each = (damped(images - names.bias, names) @ name).clip(min=1e-9)
        return 1, min(likeness, _FULL_LIKENESS), np.quantile(each, 0.5, method="lower") / each.max()


def calibration(preset: str | None, is_own: bool) -> str:
    """Names a set of weights."""
    return f"{preset or 'another model'}, {'own' if is_own else 'English'} list"


def _lead(ours: float, theirs: float) -> float:
    return math.log(ours / (theirs + ours * math.exp(-_WIDEST_LEAD)))


@cache
def _fitted() -> dict[str, dict[str, float]]:
    found: dict[str, dict[str, float]] = json.loads(WEIGHTS_FILE.read_text("utf-8"))
    return found
