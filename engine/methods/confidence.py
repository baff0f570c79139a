"""Confidence: the probability that a translation is right. What is left over is "none of these".

A logistic regression judges a method's best candidate, by how far it leads the method's other
candidates and by what the `Witness` says of it. The others get less, as their scores fall behind.
Its weights are for each method, and `python -m benchmarks.confidence` fits them.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from engine.arrays import Doubles, Floats, Ints
from engine.methods.witness import CLUES, Witness
from engine.pack.language import SourceWord
from engine.search.shortlist import Shortlist

# A word is judged among this many of the method's best, whatever `k` and the filter are.
RIVALS = 10
# Only a review makes a translation certain.
MOST_CONFIDENCE = 0.99
# `share` and `sharp_share` are the logs of the best one's share of two softmaxes over the rivals.
FEATURES = ("bias", "share", "sharp_share", "gap", "score", *CLUES)
SHARPENING, WIDEST_GAP, HIGHEST_SCORE = 6, 20, 30
LEAST_TEMPERATURE = 1e-6
WEIGHTS_FILE = Path(__file__).with_name("confidence.json")
# The weights for a method that has none of its own, and for a pair with no pictures to compare.
ANY_METHOD, NO_PICTURES = "any method", "no pictures"


@dataclass(frozen=True)
class Best:
    """A word's best candidates, in order. `temperature` is the scale of their scores."""

    slots: Ints
    scores: Floats
    temperature: float

    @classmethod
    def of(cls, shortlist: Shortlist, k: int) -> Self:
        slots, scores = shortlist.best(k)
        return cls(slots, scores, (len(slots) and shortlist.temperature()) or LEAST_TEMPERATURE)


Confidence = Callable[[Sequence[SourceWord], Sequence[Best], Sequence[Best]], list[Doubles]]
"""Given words, their best candidates with no filter, and those to show: how likely each shown one
is to be right."""


@dataclass(frozen=True)
class Weights:
    """`softness` stretches the temperature at which the runners-up fall behind. `most` keeps
    confidence from going beyond what the fit had examples of."""

    features: Doubles
    softness: float
    most: float = MOST_CONFIDENCE

    def best(self, features: Doubles) -> Doubles:
        logits = (features * self.features).sum(axis=1)
        probabilities: Doubles = np.exp(-np.logaddexp(0, -logits)).clip(max=self.most)
        return probabilities

    def if_tied(self, best: Doubles, gaps: Doubles) -> Doubles:
        """What a runner-up with no gap would get: as much as the best, if that much is left."""
        others = np.exp(-gaps[:, 1:] / self.softness).sum(axis=1)
        return np.asarray(np.minimum(best, (1 - best) / others.clip(min=1e-9)))


@cache
def fitted_weights() -> dict[str, Weights]:
    return {
        name: Weights(
            np.array([own.get(each, 0.0) for each in FEATURES]), own["softness"], own["most"]
        )
        for name, own in json.loads(WEIGHTS_FILE.read_bytes()).items()
    }


@dataclass(frozen=True)
class Regression:
    """The usual `Confidence`. Slots from `pictured_slots` on are of words without pictures."""

    method: str
    witness: Witness
    pictured_slots: int

    def __call__(
        self, asked: Sequence[SourceWord], rivals: Sequence[Best], shown: Sequence[Best]
    ) -> list[Doubles]:
        features, gaps = self.features(asked, rivals)
        fitted, blind = fitted_weights(), np.isnan(features[:, -1])
        best, if_tied, softness = np.empty((3, len(asked)))
        for rows, name in ((~blind, self.method), (blind, NO_PICTURES)):
            if rows.any():
                weights = fitted.get(name, fitted[ANY_METHOD])
                best[rows] = weights.best(np.nan_to_num(features[rows]))
                if_tied[rows] = weights.if_tied(best[rows], gaps[rows])
                softness[rows] = weights.softness

        def confidences(at: int, among: Best, own: Best) -> Doubles:
            if not len(among.slots):
                return np.zeros(len(own.slots))
            behind = (among.scores[0] - own.scores.astype(np.float64)).clip(min=0)
            others = if_tied[at] * np.exp(-behind / (among.temperature * softness[at]))
            return np.asarray(np.where(own.slots == among.slots[0], best[at], others))

        return list(map(confidences, range(len(asked)), rivals, shown))

    def features(
        self, asked: Sequence[SourceWord], rivals: Sequence[Best]
    ) -> tuple[Doubles, Doubles]:
        """For each word, the `FEATURES` of its best candidate, and how many temperatures each rival
        is behind. The witness's clues are NaN where either word has no pictures."""
        scores, slots = np.full((len(asked), RIVALS), -np.inf), np.full(len(asked), -1)
        scores[:, 0] = 0
        for at, each in enumerate(rivals):
            if count := min(RIVALS, len(each.slots)):
                scores[at, :count], slots[at] = each.scores[:count], each.slots[0]
        scores /= np.array([each.temperature for each in rivals])[:, None]
        gaps = scores[:, :1] - scores

        features = np.full((len(asked), len(FEATURES)), np.nan)
        features[:, 0] = 1
        features[:, 1] = -np.log(np.exp(-gaps).sum(axis=1))
        features[:, 2] = -np.log(np.exp(-SHARPENING * gaps).sum(axis=1))
        # To be the only candidate is no lead.
        features[:, 3] = np.log1p(np.nan_to_num(gaps[:, 1], posinf=0).clip(max=WIDEST_GAP))
        features[:, 4] = scores[:, 0].clip(0, HIGHEST_SCORE)
        has_images = [len(each.given) > 0 for each in asked]
        seen = np.flatnonzero((slots >= 0) & (slots < self.pictured_slots) & has_images)
        if len(seen):
            clues = self.witness.clues([asked[at] for at in seen.tolist()], slots[seen])
            features[seen, -len(CLUES) :] = clues
        return features, gaps
