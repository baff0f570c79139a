"""What training reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ConcretenessTraining:
    """Spearman correlations with the ratings of `words`, each rated by a model that never saw it.

    `by_features` has one for each input that was tried; `spearman` is that of `features`.
    """

    lang: str
    features: str
    words: int
    spearman: float
    dispersion_spearman: float
    by_features: dict[str, float]
    rated_languages: tuple[str, ...]


@dataclass(frozen=True)
class TopAccuracy:
    evaluated: int
    top1: float
    top10: float


@dataclass(frozen=True)
class HeldOut(TopAccuracy):
    """A model's accuracy on words that it never saw, and on the most concrete shares of them."""

    model: str
    most_concrete: dict[str, TopAccuracy]


@dataclass(frozen=True)
class RerankTraining:
    """`text_scorers` names the one chosen in each fold. The first fold's model is `stored`.

    It has not seen `words_left` of the dictionary's indexed words: those that `eval` will ask.
    """

    source: str
    target: str
    candidates: int
    text_scorers: tuple[str, ...]
    models: tuple[HeldOut, ...]
    images_alone: HeldOut
    stored: str
    words_left: int


@dataclass(frozen=True)
class CombinationTraining:
    """`models` holds each signal alone and then their combination, if there was a dictionary.

    The weights were not learnt from `words_left` of its indexed words: those that `eval` will ask.
    """

    weights: tuple[float, ...]
    learnt: bool
    models: tuple[HeldOut, ...] = ()
    words_left: int = 0
