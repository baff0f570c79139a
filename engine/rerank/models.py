"""The two models that an index can hold for a pair of languages."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Self

import numpy as np

from engine.arrays import Floats
from engine.bundle import bundle, unbundle
from engine.concreteness.trained import Perceptron
from engine.rerank.blend import Mix
from engine.rerank.text import TextScorer
from engine.search.scoring import TEMPERATURE_SHARE
from engine.vocabulary import Asked
from index_config.errors import InputError

MIDDLE_CONCRETENESS = 3
# Rectified units go flat below their best candidates. This share of the signals keeps order there.
ORDERING_SHARE = 0.01
SPELLING_WEIGHT = 0.5


def weighted(weights: Sequence[float]) -> Mix:
    column = np.array(weights, np.float32)
    return Mix(lambda rows: (rows * column).sum(axis=1), TEMPERATURE_SHARE * math.hypot(*weights))


@dataclass(frozen=True)
class Combination:
    """`weights` are for this index's images, for spelling, and for each of the other `indexes`."""

    weights: Sequence[float] = (1, SPELLING_WEIGHT)
    indexes: Sequence[str] = ()
    image_method: str = "calibrated"
    trained_words: Sequence[str] = ()

    def __post_init__(self) -> None:
        if len(self.weights) != 2 + len(self.indexes):
            raise InputError(
                f"Give {2 + len(self.indexes)} weights, not {len(self.weights)}: for images, for "
                "edit distance, and for each other index."
            )
        if not any(self.weights) or not all(0 <= weight < 1e6 for weight in self.weights):
            raise InputError("Weights run from 0 to under a million, and one must be above 0.")

    def __call__(self, asked: Asked, present: Sequence[bool]) -> Mix:
        return weighted(self.weights)

    def to_bytes(self) -> bytes:
        return bundle(asdict(self), {})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(**unbundle(data, "combination")[0])


@dataclass(frozen=True)
class Reranker:
    """Its signals are text and then images. A word with only one is ranked by that one."""

    text: TextScorer
    perceptron: Perceptron
    temperature: float
    trained_words: Sequence[str]

    def __call__(self, asked: Asked, present: Sequence[bool]) -> Mix:
        if not all(present) or asked.concreteness is None:
            return weighted(present)
        return Mix(partial(rerank, self.perceptron, asked.concreteness), self.temperature)

    def to_bytes(self) -> bytes:
        about = {
            "text": self.text.about(),
            "temperature": self.temperature,
            "trained_words": self.trained_words,
        }
        return bundle(about, self.text.arrays | vars(self.perceptron))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        about, arrays = unbundle(data, "reranker")
        perceptron = Perceptron(*(arrays.pop(name) for name in Perceptron.__annotations__))
        text = TextScorer.restore(about["text"], arrays)
        return cls(text, perceptron, about["temperature"], about["trained_words"])


def inputs_of(concreteness: float, signals: Floats) -> Floats:
    centred = np.full(len(signals), concreteness - MIDDLE_CONCRETENESS, np.float32)
    return np.column_stack([signals, centred])


def rerank(perceptron: Perceptron, concreteness: float, signals: Floats) -> Floats:
    scores = perceptron.predict(inputs_of(concreteness, signals))
    return np.asarray(scores + ORDERING_SHARE * signals.sum(axis=1), np.float32)
