import gzip

import numpy as np
import pytest
from scipy.stats import spearmanr

from engine.backends.folder.edge import EdgeCollection
from engine.files.ratings import read_ratings
from engine.files.word_vectors import read_word_vectors
from index_config.errors import InputError
from tests.support import add, run_json

TRUTH = np.random.default_rng(0).uniform(1, 5, 150).round(2)


def telling_words(prefix, seed):
    """Synthetic words whose first coordinate gives away their rating."""
    random = np.random.default_rng(seed)
    return {
        f"{prefix}{n}": [(rating - 3) / 3, 1, 0, 0, 0, 0] + 0.3 * random.standard_normal((4, 6))
        for n, rating in enumerate(TRUTH)
    }


def write_ratings(path, ratings):
    path.write_text(
        "Word\tConc.M\n" + "".join(f"EN{n}\t{rating}\n" for n, rating in enumerate(ratings))
    )
    return path


def ratings_of(index, lang):
    return [index.entries(f"{lang}{n}", lang)[0].concreteness for n in range(len(TRUTH))]


def test_training_rates_every_language_its_payloads_and_later_ingests(index, tmp_path):
    add(index, "en", telling_words("en", 1))
    add(index, "fr", telling_words("fr", 2))
    ratings = write_ratings(tmp_path / "ratings.txt", TRUTH)
    (result,) = run_json("concreteness", "train", ratings, "--index", tmp_path / "index")
    assert result["spearman"] > 0.85 > abs(result["dispersion_spearman"])
    add(index, "id", telling_words("id", 3))
    assert index.info().concreteness_source == "trained"
    for lang in ("fr", "id"):
        rated = ratings_of(index, lang)
        assert np.abs(rated - TRUTH).mean() < 0.5
        collection = EdgeCollection(tmp_path / f"index/languages/{lang}/qdrant", 6)
        points, offsets = collection.read(index.words(lang)).by_word()
        collection.close()
        assert points.concreteness.tolist() == [rated[int(word[2:])] for word in points.words]
        assert len(offsets) == 151
    with np.load(tmp_path / "index/concreteness.npz", allow_pickle=False) as stored:
        assert stored["images.hidden_weights"].shape == (12, 32)


def test_word_vectors_rate_their_own_words_and_held_out_scores_do_not_leak(index, tmp_path):
    add(index, "en", telling_words("en", 1))
    add(index, "fr", telling_words("en", 1))
    unrelated = np.random.default_rng(1).permutation(TRUTH)
    (tmp_path / "en.vec").write_text(
        "".join(f"en{n} {value} 1\n" for n, value in enumerate(unrelated[:-1]))
    )
    ratings = write_ratings(tmp_path / "ratings.txt", unrelated)
    result = index.train_concreteness(ratings, word_vectors=tmp_path / "en.vec", features="both")
    assert result.words == 149
    assert result.by_features["images"] < 0.2
    assert result.by_features["words"] > 0.95
    assert result.spearman == result.by_features["both"] > 0.9
    assert spearmanr(ratings_of(index, "en")[:-1], unrelated[:-1]).statistic > 0.9
    by_images = [index.entries(f"en{n}", "fr")[0].concreteness for n in range(150)]
    assert by_images[-1] == ratings_of(index, "en")[-1]
    assert np.abs(by_images - unrelated).mean() > 0.5


def test_too_few_rated_words_change_nothing(index, tmp_path):
    add(index, "en", telling_words("en", 1))
    with pytest.raises(InputError, match=r"at least 20 en words.*there are 5"):
        index.train_concreteness(write_ratings(tmp_path / "ratings.txt", TRUTH[:5]))
    assert index.info().concreteness_source == "dispersion"


def test_ratings_files(tmp_path):
    file = tmp_path / "ratings.csv"
    file.write_text("Ratings\nword;Concreteness\nnull;1,5\nCat;5\ncat;4\n")
    assert read_ratings(file) == {"null": 1.5, "cat": 4.5}
    for row in ("cat,470", "cat,high", "cat,nan", "cat,4,5"):
        file.write_text(f"word,rating\ndog,5\n{row}\n")
        with pytest.raises(InputError, match="line 3"):
            read_ratings(file)


def test_word_vector_files(tmp_path):
    file = tmp_path / "words.vec.gz"
    file.write_bytes(
        gzip.compress("4 2\nCat 1 2 \r\n\xa0 0 0\ncat 3 4\na\u2028b 5 6\n4 7 8\n".encode())
    )
    found = read_word_vectors(file, ["cat", "CAT", "a\u2028b", "4", "dog"])
    assert {word: vector.tolist() for word, vector in found.items()} == {
        "cat": [3, 4],
        "CAT": [1, 2],
        "a\u2028b": [5, 6],
        "4": [7, 8],
    }
    file.write_bytes(gzip.compress(b"cat 1 2\ndog 1\n"))
    with pytest.raises(InputError, match="line 2"):
        read_word_vectors(file, ["cat", "dog"])
