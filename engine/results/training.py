"""What training reports."""

from dataclasses import dataclass
from enum import StrEnum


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
class Alignment:
    """What a reranker learnt from without a dictionary, and how many words it has vectors for.

    Of `held_out` words that were kept from it at first, `agreed` had their pictures' best guess
    (or an accepted translation) among the vectors' ten best. That is no accuracy, since a guess can
    be wrong. If they are few, it is `weak` and text counts for less. An evaluation leaves out
    `trained_words`, whose reviews it saw.
    """

    source: str
    target: str
    pictured_words: int
    accepted_pairs: int
    self_learnt_pairs: int
    held_out: int
    agreed: int
    weak: bool
    source_words: int
    target_words: int
    trained_words: int


class Pictured(StrEnum):
    """What has pictures: a word and a gold translation of it, only the word, or not the word."""

    BOTH = "pictured"
    WORD = "unpictured_translation"
    NONE = "unpictured"


@dataclass(frozen=True)
class RerankAccuracy:
    """`reranked` among all its `candidates`, with pictures or without, as `translate` ranks them.

    `by_pictures` has an entry for each value of `Pictured` that has words. The dictionary's other
    words are `trained_words`, or `unknown_words`: the model lacks the word or every translation.
    """

    source: str
    target: str
    candidates: int
    by_pictures: dict[str, TopAccuracy]
    trained_words: int
    unknown_words: int


@dataclass(frozen=True)
class CombinationTraining:
    """`models` holds each signal alone and then their combination, if there was a dictionary.

    The weights were not learnt from `words_left` of its indexed words: those that `eval` will ask.
    """

    weights: tuple[float, ...]
    learnt: bool
    models: tuple[HeldOut, ...] = ()
    words_left: int = 0
