"""A weighted sum of standardised signals (Bergsma and Van Durme 2011).

The signals are this index's images, spelling, and the images of any other indexes.
"""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import Self

from engine.methods.avgmax import AvgMax
from engine.methods.base import Method, Pair, Ranker
from engine.methods.calibrated.method import Calibrated
from engine.methods.edit import SpellingSignal
from engine.methods.fusion import Blend, Mix, weighted
from engine.methods.maxmax import MaxMax
from engine.methods.signals import ImageSignal, Signal
from engine.npz import bundle, unbundle
from engine.pack.language import SourceWord
from engine.reader import Reader
from index_config.documents import pair_model_name
from index_config.errors import InputError

SPELLING_WEIGHT = 0.5
IMAGE_METHODS = {each.name: each for each in (Calibrated(), AvgMax(), MaxMax())}


@dataclass(frozen=True)
class Combination:
    """`weights` are for this index's images, for spelling, and for each of the other `indexes`."""

    weights: Sequence[float] = (1, SPELLING_WEIGHT)
    indexes: Sequence[str] = ()
    image_method: str = "calibrated"
    trained_words: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.image_method not in IMAGE_METHODS:
            raise InputError(f"The image method is {' or '.join(IMAGE_METHODS)}.")
        if len(self.weights) != 2 + len(self.indexes):
            raise InputError(
                f"Give {2 + len(self.indexes)} weights, not {len(self.weights)}: for images, for "
                "edit distance, and for each other index."
            )
        if not any(self.weights) or not all(0 <= weight < 1e6 for weight in self.weights):
            raise InputError("Weights run from 0 to under a million, and one must be above 0.")

    def __call__(self, asked: SourceWord, present: Sequence[bool]) -> Mix:
        return weighted(self.weights)

    def signals(self, pair: Pair) -> list[Signal]:
        method, words = IMAGE_METHODS[self.image_method], pair.target.catalogue.words
        own, *others = (ImageSignal(method, pair, words, place) for place in (None, *self.indexes))
        return [own, SpellingSignal(pair.target), *others]

    def to_bytes(self) -> bytes:
        return bundle(asdict(self), {})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(**unbundle(data, "combination")[0])


class Combined(Method):
    name, label = "combined", "Pictures and spelling"

    def ranker(self, pair: Pair) -> Ranker:
        model = self._model(pair.reader, *pair.codes)
        others = [
            pair.reader.other(place).packed(code).catalogue.stamp
            for place in model.indexes
            for code in pair.codes
        ]
        signals = pair.kept(self.name, lambda: model.signals(pair), model, others)
        return Blend(pair.target.catalogue.words, signals, model).among(pair)

    def trained_words(self, reader: Reader, source: str, target: str) -> Collection[str]:
        return self._model(reader, source, target).trained_words

    def _model(self, reader: Reader, source: str, target: str) -> Combination:
        name = pair_model_name(self.name, source, target)
        return reader.document(name, Combination.from_bytes) or Combination()
