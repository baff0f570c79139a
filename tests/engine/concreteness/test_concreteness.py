"""The raters, checked against their definitions written out one image at a time."""

import math
import statistics
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchmarks import concreteness as benchmark
from engine.arrays import Floats, offsets_of, unit_rows
from engine.concreteness import PROMPTS, DispersionRater, PromptRater, Rater
from engine.concreteness.prompts import ABSTRACT, CONCRETE
from engine.embed import load_text_encoder
from ingest.demo.pack import DemoPack
from ingest.sources.demo import Demo
from tests.support.tiny_model import TINY_DIMENSION, write_tiny_model

SIZES = [1, 2, 7, 1, 1100, 30, 3]
OFFSETS = offsets_of(SIZES)


def random_rows(count: int, seed: int, dimension: int = 16) -> Floats:
    return unit_rows(np.random.default_rng(seed).normal(0.7, 1, (count, dimension)))


PROMPT_VECTORS = random_rows(10, seed=0)
VECTORS = random_rows(sum(SIZES), seed=1)
WORDS = [VECTORS[start:end] for start, end in pairwise(OFFSETS)]
every_rater = pytest.mark.parametrize(
    "rater", [PromptRater(PROMPT_VECTORS), DispersionRater()], ids=lambda rater: rater.source
)


@pytest.mark.parametrize(
    ("count", "sharpness", "shares"),
    [(len(PROMPTS), 2, (0, 1)), (48, 1, (0.2, 0.75))],
    ids=["today's prompts", "those of release 0.2"],
)
def test_prompt_ratings_follow_their_definition(count, sharpness, shares) -> None:
    prompts = random_rows(count, seed=0)

    def share(image: Floats) -> float:
        cosines = [float(image @ prompt) for prompt in prompts]
        spread = np.std(cosines) / sharpness
        weights = [math.exp(cosine / spread) for cosine in cosines]
        return sum(weights[: count // 2]) / sum(weights)

    expected = [np.interp(statistics.mean(map(share, word)), shares, (1, 5)) for word in WORDS]
    ratings = PromptRater(prompts).rate(VECTORS, OFFSETS)
    np.testing.assert_allclose(ratings, expected, atol=0.0051)


def test_concrete_pictures_rate_high_and_abstract_ones_low() -> None:
    concrete, abstract, neither = np.eye(3, dtype=np.float32)
    rater = PromptRater(np.stack([concrete, abstract]))
    ratings = rater.rate(np.stack([concrete, abstract, neither]), offsets_of([1, 1, 1]))
    assert ratings.tolist() == [4.93, 1.07, 3.0]


def test_the_prompts_split_down_the_middle() -> None:
    middle = len(PROMPTS) // 2
    assert (PROMPTS[:middle], PROMPTS[middle:]) == (CONCRETE, ABSTRACT)


@pytest.mark.parametrize("shape", [(3, 16), (0, 16), (16,)])
def test_malformed_prompt_vectors_are_refused(shape: tuple[int, ...]) -> None:
    with pytest.raises(ValueError, match="even number"):
        PromptRater(np.ones(shape, np.float32))


def test_dispersion_follows_the_mean_cosine_of_pairs() -> None:
    ratings = DispersionRater().rate(VECTORS, OFFSETS)
    for word, rating in zip(WORDS, ratings, strict=True):
        if len(word) == 1:
            assert rating == 3
        elif len(word) < 100:
            cosine = statistics.mean(float(a @ b) for a, b in combinations(word, 2))
            assert rating == pytest.approx(1 + 4 * max(cosine, 0), abs=0.0051)


def test_dispersion_spans_the_scale() -> None:
    row = VECTORS[0]
    ratings = DispersionRater().rate(np.stack([row, row, row, -row]), offsets_of([2, 2]))
    assert ratings.tolist() == [5, 1]


@every_rater
def test_a_rating_depends_only_on_the_words_own_images(rater: Rater) -> None:
    random = np.random.default_rng(2)
    alone = [rater.rate(random.permutation(word), offsets_of([len(word)]))[0] for word in WORDS]
    assert rater.rate(VECTORS, OFFSETS).tolist() == alone == [round(x, 2) for x in alone]
    assert rater.rate(VECTORS, OFFSETS[2:5]).tolist() == alone[2:4]


@every_rater
def test_no_words_get_no_ratings(rater: Rater) -> None:
    assert rater.rate(VECTORS[:0], np.zeros(1, np.int64)).shape == (0,)


@every_rater
def test_a_word_without_images_is_refused(rater: Rater) -> None:
    with pytest.raises(ValueError, match="without images"):
        rater.rate(VECTORS, offsets_of([2, 0, 1]))


def test_the_benchmark_finds_a_planted_agreement(
    tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    model = write_tiny_model(tmp_path / "model")
    prompt_vectors = load_text_encoder(model).embed(PROMPTS)
    assert prompt_vectors is not None
    words = [f"word{number}" for number in range(40)]
    vectors = random_rows(3 * len(words), seed=3, dimension=TINY_DIMENSION)
    ratings = PromptRater(prompt_vectors).rate(vectors, offsets_of([3] * len(words)))
    table = pa.table({"word": np.repeat(words, 3), "vector": list(vectors)})
    shuffled = table.take(np.random.default_rng(4).permutation(len(table)))
    pq.write_table(shuffled, tmp_path / "vectors.parquet")
    lines = [f"{word.upper()}\t{rating}" for word, rating in zip(words, ratings, strict=True)]
    (tmp_path / "ratings.txt").write_text("\r\n".join(["Word\tConc.M", *lines[5:]]))

    benchmark.main([f"{tmp_path}/vectors.parquet", f"{tmp_path}/ratings.txt", "--model", model])

    _, development, test, *_ = (line.split() for line in capsys.readouterr().out.splitlines())
    assert development[0] == test[0] == "prompts"
    assert int(development[2]) + int(test[2]) == 35
    assert development[3] == test[3] == "1.000"


def test_the_demos_everyday_things_are_rated_concrete(index) -> None:
    pack, things = DemoPack(), {"cat", "tiger", "dog", "bicycle", "church", "pizza", "books"}
    concepts = [each for each in pack.concepts(full=True) if pack.name(each, "en") in things]
    index.ingest(Demo(pack, concepts, "en"), "en")
    ratings = {word: index.translate(word, "en", method="avgmax").concreteness for word in things}
    assert min(ratings.values()) > 4
    assert abs(ratings["cat"] - ratings["tiger"]) < 0.4
