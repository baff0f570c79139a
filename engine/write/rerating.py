"""Training the concreteness model, and rating every word of an index with it."""

from pathlib import Path

from engine.concreteness.trained import Features
from engine.concreteness.training import train
from engine.files.ratings import read_ratings
from engine.files.word_vectors import read_word_vectors
from engine.results import ConcretenessTraining
from engine.vocabulary import Vocabulary
from engine.write.writer import Writer
from index_config.errors import InputError


def train_concreteness(
    writer: Writer,
    vocabulary: Vocabulary,
    ratings: Path,
    word_vectors: Path | None,
    features: Features,
    encoding: str,
) -> ConcretenessTraining:
    if features != Features.IMAGES and word_vectors is None:
        raise InputError(f'The features "{features}" need word vectors: give --word-vectors.')
    human = read_ratings(ratings, encoding)
    vectors = read_word_vectors(word_vectors, vocabulary.pack.slots) if word_vectors else None
    trained = train(vocabulary, human, vectors, features, writer.progress)
    writer.adopt(trained.rater)
    return ConcretenessTraining(
        lang=vocabulary.language,
        features=features.value,
        words=trained.words,
        spearman=trained.spearmans[features],
        dispersion_spearman=trained.dispersion_spearman,
        by_features=trained.spearmans,
        rated_languages=tuple(writer.home.language_codes()),
    )
