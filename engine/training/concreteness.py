"""Fitting the concreteness perceptron to human ratings, and judging it on held-out words."""

from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold

from engine.arrays import Doubles, Floats, Ints, offsets_of, spread
from engine.concreteness.dispersion import DispersionRater
from engine.concreteness.trained import Features, TrainedRater, image_features
from engine.files.ratings import read_ratings
from engine.files.word_vectors import read_word_vectors
from engine.pack.language import Language
from engine.perceptron import Perceptron
from engine.results.training import ConcretenessTraining
from engine.training.perceptron import fit_perceptron
from engine.write.writer import Writer
from index_config.errors import InputError

HIDDEN_UNITS, ITERATIONS, FOLDS, FEWEST_WORDS = 32, 80, 5, 20
RIDGE_SAMPLE_WORDS = 3000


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
    indexed = language.catalogue.slots
    vectors = read_word_vectors(word_vectors, indexed, language.code) if word_vectors else None
    words, texts, truth = _rated(language, human, vectors)
    images, dispersions = _looks(language, words)

    kinds = [Features.IMAGES] if vectors is None else list(Features)
    kept = [kind for kind in kinds if kind in (Features.IMAGES, features)]
    fits, total = count(), FOLDS * len(kinds) + len(kept)

    def fit(kind: Features, chosen: Ints | slice) -> Perceptron:
        writer.progress("Training", next(fits), total)
        return _fit(kind, images[chosen], texts[chosen], truth[chosen])

    spearmans = {}
    for kind in kinds:
        held_out, inputs = np.empty(len(words)), kind.of(images, texts)
        for seen, unseen in KFold(FOLDS, shuffle=True, random_state=0).split(truth):
            held_out[unseen] = fit(kind, seen).predict(inputs[unseen])
        spearmans[kind.value] = _spearman(held_out, truth)
    perceptrons = {kind: fit(kind, slice(None)) for kind in kept}
    writer.progress("Training", total, total)
    stored_vectors = {} if features == Features.IMAGES else vectors or {}
    writer.adopt(TrainedRater(perceptrons, features, language.code, stored_vectors))
    return ConcretenessTraining(
        lang=language.code,
        features=features.value,
        words=len(words),
        spearman=spearmans[features],
        dispersion_spearman=_spearman(dispersions, truth),
        by_features=spearmans,
        rated_languages=tuple(writer.backend.language_codes()),
    )


def _rated(
    language: Language, ratings: Mapping[str, float], word_vectors: Mapping[str, Floats] | None
) -> tuple[list[str], Floats, Doubles]:
    """The folded words to learn from, their vectors and their ratings.

    `ratings` is keyed by folded word, and `word_vectors` by indexed spelling.
    """
    names = language.catalogue.words
    words, texts = [], []
    for word, slots in sorted(language.by_folded.items()):
        vectors = [
            word_vectors[names[slot]]
            for slot in slots
            if word_vectors and names[slot] in word_vectors
        ]
        # Every kind of input is judged on the same words.
        if word in ratings and (vectors or word_vectors is None):
            words.append(word)
            texts.append(vectors[0] if vectors else np.empty(0, np.float32))
    truth = np.array([ratings[word] for word in words])
    if len(words) < FEWEST_WORDS or not np.ptp(truth):
        raise InputError(
            f"Training needs at least {FEWEST_WORDS} {language.code} words with images"
            f"{'' if word_vectors is None else ', vectors'} and differing ratings, and there are "
            f"{len(words)}. If the ratings are for another language, name it with `lang`."
        )
    return words, np.array(texts), truth


def _looks(language: Language, words: Sequence[str]) -> tuple[Floats, Doubles]:
    """Each word's image features, and its rating by dispersion."""
    features = np.empty((len(words), 2 * language.catalogue.dimension), np.float32)
    dispersions = np.empty(len(words))
    for at, word in enumerate(words):
        rows = language.images(language.by_folded[word])
        features[at] = image_features(rows, offsets_of([len(rows)]))[0]
        dispersions[at] = DispersionRater().rate(rows, offsets_of([len(rows)]))[0]
    return features, dispersions


def _fit(kind: Features, images: Floats, texts: Floats, ratings: Doubles) -> Perceptron:
    def scales(block: Floats) -> Floats:
        """Each kind of input gets a total variance of one."""
        return np.full((1, block.shape[1]), max(block.var(axis=0).sum() ** 0.5, 1e-9), np.float32)

    inputs, scale = kind.of(images, texts), kind.of(scales(images), scales(texts))[0]
    targets = ratings.astype(np.float32)
    # Decay decides this model's accuracy. Ridge finds its own by leaving one out, at little cost,
    # and over two layers a decay of `alpha * |w|` restrains a linear fit by as much.
    sample = spread(len(inputs), RIDGE_SAMPLE_WORDS)
    scaled = (inputs[sample] - inputs.mean(axis=0)) / scale
    ridge = RidgeCV(alphas=np.geomspace(0.01, 100, 17)).fit(scaled, targets[sample])
    decay = float(ridge.alpha_ * np.linalg.norm(ridge.coef_))
    return fit_perceptron(inputs, targets, scale, HIDDEN_UNITS, decay, ITERATIONS)


def _spearman(estimates: Doubles, truth: Doubles) -> float:
    """Estimates that are all alike order nothing."""
    return float(spearmanr(estimates, truth).statistic) if np.ptp(estimates) else 0.0
