"""Checks on real pictures and files: `PICTOLEX_DATA=FOLDER pytest tests/real_data`.

The expected AvgMax figures come from an independent NumPy implementation.
"""

import numpy as np
import pytest
from scipy.stats import spearmanr

from benchmarks.reranking import train_french
from engine.arrays import spread
from engine.evaluation.pos import read_tags
from engine.files.dictionary import read_dictionary
from engine.files.ratings import read_ratings
from engine.files.word_vectors import read_word_vectors
from index_config.errors import InputError
from index_config.words import folded


def figures(result):
    return result.top1, result.top10, result.mrr


def test_no_row_of_any_dictionary_is_lost(real):
    for file in (real.data / "dictionaries" / "mmid").glob("dict.*"):
        rows = [line.split("\t") for line in file.read_text("utf-8").split("\n") if line.strip()]
        usable = [row for row in rows if row[0].strip() and "".join(row[1:]).strip()]
        found = read_dictionary(file, (file.suffix[1:], "en"))
        assert len(found.skipped) == len(rows) - len(usable), file
        assert len({word for word, _ in found.pairs}) == len({row[0].strip() for row in usable}), (
            file
        )


@pytest.mark.parametrize(
    ("name", "options", "pair", "skipped"),
    [
        ("muse.en-fr.txt", {}, ("torpedo", "torpille"), []),
        ("xling.fr-en.tsv", {}, ("désirs", "desires"), []),
        ("bergsma500/pictureWords.fr.txt", {"swap": True}, ("exoplanète", "exoplanet"), [1]),
        (
            "bergsma500/pictureWords.de.txt",
            {"encoding": "latin-1"},
            ("pseudo-scorpion", "Pseudo-Skorpion"),
            [1],
        ),
    ],
)
def test_the_other_dictionary_formats(real, name, options, pair, skipped):
    found = read_dictionary(real.data / "dictionaries" / name, **options)
    assert pair in found.pairs
    assert [row.line for row in found.skipped] == skipped


def test_a_latin_1_file_names_the_option_it_needs(real):
    with pytest.raises(InputError, match="`encoding`"):
        read_dictionary(real.data / "dictionaries/bergsma500/pictureWords.de.txt")


def test_ratings_tags_and_word_vectors(real):
    ratings = read_ratings(real.ratings)
    assert len(ratings) == 39_954
    assert read_ratings(real.ratings.with_suffix(".xlsx")) == pytest.approx(ratings)
    assert {word: read_tags(real.ratings)[word] for word in ("cat", "red")} == {
        "cat": "NOUN",
        "red": "ADJ",
    }
    for language, word, size in (("en", "cat", 50), ("fr", "chat", 300)):
        file = real.data / "word-vectors" / f"{language}.vec.gz"
        assert read_word_vectors(file, [word])[word].shape == (size,)


def test_noisy_photographs(real):
    calibrated, avgmax = real.noisy_photos(0.6, 0, 0, "calibrated", "avgmax").evaluations
    assert avgmax.evaluated == 270
    assert figures(avgmax) == pytest.approx((0.770, 0.963, 0.848), abs=0.02)
    assert calibrated.top1 >= 0.96


def test_keywords(real, keywords):
    calibrated, avgmax = keywords.report({"fr": real.dictionary("fr")}).evaluations
    assert (avgmax.evaluated, avgmax.shared_image_pairs) == (653, 0)
    assert figures(avgmax) == pytest.approx((0.372, 0.764, 0.507), abs=0.02)
    assert calibrated.top1 >= avgmax.top1 + 0.13


def test_keywords_among_all_candidates(real, keywords):
    result = keywords.eval(real.dictionary("fr"), "fr", method="avgmax", candidates="all")
    assert figures(result) == pytest.approx((0.304, 0.699, 0.431), abs=0.02)


@pytest.mark.parametrize("method", ["avgmax", "calibrated"])
@pytest.mark.parametrize("least", [None, 3.0])
def test_searches_agree_with_exhaustive_scoring(keywords, method, least):
    words = [keywords.words("fr")[at] for at in spread(653, 60)]
    options = {"source": "fr", "method": method, "min_concreteness": least}
    bars = [
        each.translations[9].score for each in keywords.translate_many(words, k=5000, **options)
    ]
    for search, floor in (("neighbours", 0.99), ("scan", 0.999)):
        lookups = zip(keywords.translate_many(words, search=search, **options), bars, strict=True)
        assert (
            np.mean([each.score >= bar for one, bar in lookups for each in one.translations])
            >= floor
        )


def test_images_improve_on_word_vectors(real, keywords):
    result = train_french(real, keywords)
    text, *reranked = result.models
    assert text.evaluated > 600
    assert text.top1 >= 0.38
    for model in reranked:
        assert model.top1 >= max(text.top1 + 0.15, result.images_alone.top1)


def test_images_with_edit_distance_beat_either_alone(real, keywords):
    methods = ["calibrated", "edit", "combined"]
    *alone, combined = keywords.report({"fr": real.dictionary("fr")}, methods=methods).evaluations
    assert combined.top1 >= max(each.top1 for each in alone) + 0.03


def test_concreteness_untrained_and_then_trained(real, keywords):
    ratings = read_ratings(real.ratings)
    rated = [word for word in keywords.words("en") if folded(word) in ratings]
    entries = [keywords.entries(word, "en")[0] for word in rated]
    assert entries[0].concreteness_source == "prompts"
    estimates = [entry.concreteness for entry in entries]
    assert spearmanr(estimates, [ratings[folded(word)] for word in rated]).statistic > 0.4
    result = keywords.train_concreteness(real.ratings)
    assert result.spearman >= 0.52
    assert result.dispersion_spearman == pytest.approx(-0.19, abs=0.02)
