"""Fitting the concreteness perceptron to human ratings, and judging it on held-out words."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold
from sklearn.neural_network import MLPRegressor

from engine.arrays import Doubles, Floats, Ints, offsets_of, spread
from engine.concreteness.dispersion import DispersionRater
from engine.concreteness.trained import Features, TrainedRater, image_features
from engine.files.ratings import read_ratings
from engine.files.word_vectors import read_word_vectors
from engine.pack.language import Language
from engine.perceptron import Perceptron
from engine.progress import Progress
from engine.results.training import ConcretenessTraining
from engine.write.writer import Writer
from index_config.errors import InputError

HIDDEN_UNITS, ITERATIONS, FOLDS, FEWEST_WORDS = 32, 80, 5, 20
RIDGE_SAMPLE_WORDS = 3000


@dataclass(frozen=True)
class Trained:
    rater: TrainedRater
    words: int
    spearmans: dict[str, float]
    dispersion_spearman: float


def train_concreteness(
    writer: Writer,
    language: Language,
    ratings: Path,
    word_vectors: Path | None,
    features: Features,
    encoding: str,
) -> ConcretenessTraining:
    if features != Features.IMAGES and word_vectors is None:
        raise InputError(f'The features "{features}" need word vectors: give `word_vectors`.')
    human = read_ratings(ratings, encoding)
    vectors = read_word_vectors(word_vectors, language.catalogue.slots) if word_vectors else None
    trained = train(language, human, vectors, features, writer.progress)
    writer.adopt(trained.rater)
    return ConcretenessTraining(
        lang=language.code,
        features=features.value,
        words=trained.words,
        spearman=trained.spearmans[features],
        dispersion_spearman=trained.dispersion_spearman,
        by_features=trained.spearmans,
        rated_languages=tuple(writer.backend.language_codes()),
    )


def train(
    language: Language,
    ratings: Mapping[str, float],
    word_vectors: Mapping[str, Floats] | None,
    features: Features,
    progress: Progress,
) -> Trained:
    """`ratings` is keyed by folded word, and `word_vectors` by indexed spelling."""
    names = language.catalogue.words
    rated, texts = [], []
    for word, slots in sorted(language.by_folded.items()):
        vectors = [
            word_vectors[names[slot]]
            for slot in slots
            if word_vectors and names[slot] in word_vectors
        ]
        # Every kind of input is judged on the same words.
        if word in ratings and (vectors or word_vectors is None):
            rated.append(word)
            texts.append(vectors[0] if vectors else np.empty(0, np.float32))
    truth = np.array([ratings[word] for word in rated])
    if len(rated) < FEWEST_WORDS or not np.ptp(truth):
        raise InputError(
            f"Training needs at least {FEWEST_WORDS} {language.code} words with images"
            f"{'' if word_vectors is None else ', vectors'} and differing ratings, and there are "
            f"{len(rated)}. If the ratings are for another language, name it with `lang`."
        )

    images, dispersions = np.empty((len(rated), 2 * language.catalogue.dimension), np.float32), []
    for at, word in enumerate(rated):
        rows = language.images(language.by_folded[word])
        images[at] = image_features(rows, offsets_of([len(rows)]))[0]
        dispersions.append(DispersionRater().rate(rows, offsets_of([len(rows)]))[0])

    kinds = [Features.IMAGES] if word_vectors is None else list(Features)
    kept = [kind for kind in kinds if kind in (Features.IMAGES, features)]
    fits, total = count(), FOLDS * len(kinds) + len(kept)

    def fit(kind: Features, chosen: Ints | slice) -> Perceptron:
        progress("Training", next(fits), total)
        return _fit(kind, images[chosen], np.array(texts)[chosen], truth[chosen])

    spearmans = {}
    for kind in kinds:
        held_out, inputs = np.empty(len(rated)), kind.of(images, np.array(texts))
        for seen, unseen in KFold(FOLDS, shuffle=True, random_state=0).split(truth):
            held_out[unseen] = fit(kind, seen).predict(inputs[unseen])
        spearmans[kind.value] = _spearman(held_out, truth)
    perceptrons = {kind: fit(kind, slice(None)) for kind in kept}
    progress("Training", total, total)
    stored_vectors = {} if features == Features.IMAGES else word_vectors or {}
    rater = TrainedRater(perceptrons, features, language.code, stored_vectors)
    return Trained(rater, len(rated), spearmans, _spearman(np.array(dispersions), truth))


def _fit(kind: Features, images: Floats, texts: Floats, ratings: Doubles) -> Perceptron:
    def scales(block: Floats) -> Floats:
        """Each kind of input gets a total variance of one."""
        return np.full((1, block.shape[1]), max(block.var(axis=0).sum() ** 0.5, 1e-9), np.float32)

    inputs, scale = kind.of(images, texts), kind.of(scales(images), scales(texts))[0]
    centre, mean_rating = inputs.mean(axis=0), ratings.mean()
    inputs, targets = (inputs - centre) / scale, (ratings - mean_rating).astype(np.float32)

    # Decay decides this model's accuracy. Ridge finds its own by leaving one out, at little cost,
    # and over two layers a decay of `alpha * |w|` restrains a linear fit by as much.
    sample = spread(len(inputs), RIDGE_SAMPLE_WORDS)
    ridge = RidgeCV(alphas=np.geomspace(0.01, 100, 17)).fit(inputs[sample], targets[sample])
    network = MLPRegressor(
        hidden_layer_sizes=(HIDDEN_UNITS,),
        solver="lbfgs",
        alpha=float(ridge.alpha_ * np.linalg.norm(ridge.coef_)),
        max_iter=ITERATIONS,
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(inputs, targets)
    weights = network.coefs_[0].astype(np.float64) / scale[:, None]
    return Perceptron(
        hidden_weights=weights,
        hidden_bias=network.intercepts_[0] - centre @ weights,
        output_weights=network.coefs_[1][:, 0].astype(np.float64),
        output_bias=network.intercepts_[1].astype(np.float64) + mean_rating,
    )


def _spearman(estimates: Doubles, truth: Doubles) -> float:
    """Estimates that are all alike order nothing."""
    return float(spearmanr(estimates, truth).statistic) if np.ptp(estimates) else 0.0
