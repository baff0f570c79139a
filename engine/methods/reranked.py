"""The reranker of Hewitt et al. (2018): a perceptron over text, images and concreteness."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from engine.arrays import Floats
from engine.methods.base import Method, Pair
from engine.methods.calibrated.method import Calibrated
from engine.methods.fusion import Blend, Mix, weighted
from engine.methods.signals import ImageSignal, Signal
from engine.methods.word_vectors import TextScorer, TextSignal
from engine.npz import bundle, unbundle
from engine.pack.language import SourceWord
from engine.perceptron import Perceptron
from engine.reader import Reader
from index_config.documents import pair_model_name
from index_config.errors import InputError
from index_config.words import folded

MIDDLE_CONCRETENESS = 3
# Rectified units go flat below their best candidates. This share of the signals keeps order there.
ORDERING_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class Reranker:
    """Its signals are text and then images. A word with only one is ranked by that one.

    One that had no dictionary has no perceptron, and adds them with `text_weight` instead.
    """

    text: TextScorer
    perceptron: Perceptron | None
    temperature: float
    trained_words: Sequence[str]
    text_weight: float = 1.0

    def __call__(self, asked: SourceWord, present: Sequence[bool]) -> Mix:
        if not all(present) or asked.concreteness is None:
            return weighted(present)
        if not self.perceptron:
            return weighted((self.text_weight, 1))
        return Mix(partial(rerank, self.perceptron, asked.concreteness), self.temperature)

    def to_bytes(self) -> bytes:
        about = {
            "text": self.text.about(),
            "temperature": self.temperature,
            "trained_words": self.trained_words,
            "text_weight": self.text_weight,
        }
        return bundle(about, self.text.arrays | (vars(self.perceptron) if self.perceptron else {}))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        about, arrays = unbundle(data, "reranker")
        layers = {name: arrays.pop(name) for name in Perceptron.__annotations__ if name in arrays}
        text = TextScorer.restore(about.pop("text"), arrays)
        return cls(text, Perceptron(**layers) if layers else None, **about)


class Reranked(Method):
    name, label = "reranked", "Text and pictures"

    def ranker(self, pair: Pair) -> Blend:
        model, target = self._model(pair.reader, *pair.codes), pair.target

        def blend() -> Blend:
            unpictured = [
                each for each in model.text.targets if folded(each) not in target.by_folded
            ]
            words = target.catalogue.words + unpictured
            signals: list[Signal] = [
                TextSignal(model.text, words),
                ImageSignal(Calibrated(), pair, words),
            ]
            return Blend(words, signals, model, model.text.sources)

        return pair.kept(self.name, blend, model).among(pair)

    def is_ready(self, reader: Reader, source: str, target: str) -> bool:
        return bool(reader.backend.documents.version(pair_model_name(self.name, source, target)))

    def trained_words(self, reader: Reader, source: str, target: str) -> Collection[str]:
        return self._model(reader, source, target).trained_words

    def _model(self, reader: Reader, source: str, target: str) -> Reranker:
        name = pair_model_name(self.name, source, target)
        if (model := reader.document(name, Reranker.from_bytes)) is None:
            raise InputError(
                f"There is no reranker from {source} to {target}. Make one with "
                "`engine rerank train`."
            )
        return model


def inputs_of(concreteness: float, signals: Floats) -> Floats:
    centred = np.full(len(signals), concreteness - MIDDLE_CONCRETENESS, np.float32)
    return np.column_stack([signals, centred])


def rerank(perceptron: Perceptron, concreteness: float, signals: Floats) -> Floats:
    scores = perceptron.predict(inputs_of(concreteness, signals))
    return np.asarray(scores + ORDERING_SHARE * signals.sum(axis=1), np.float32)
