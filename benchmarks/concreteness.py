"""How well the untrained concreteness estimates agree with human ratings.

    python -m benchmarks.concreteness VECTORS.parquet RATINGS [--model NAME]

Choose prompts and formulas by the development half only.
"""

import argparse
import hashlib
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from scipy.stats import spearmanr

from engine.arrays import Floats, Ints, offsets_of, unit_rows
from engine.concreteness import PROMPTS, DispersionRater, PromptRater, Rater
from engine.embed import load_text_encoder
from engine.files.ratings import read_ratings
from index_config.errors import ModelError, PictolexError
from index_config.models import resolve_model
from index_config.words import folded


def half_of(word: str) -> str:
    return "test" if hashlib.sha256(folded(word).encode()).digest()[0] % 2 else "development"


def read_vectors(path: Path) -> tuple[list[str], Floats, Ints]:
    """The distinct words, their unit rows in word order, and the offsets of each word's rows."""
    table = pq.read_table(path, columns=["word", "vector"]).sort_by("word")
    counts = table["word"].value_counts()
    vectors = table["vector"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
    return (
        counts.field("values").to_pylist(),
        unit_rows(vectors.astype(np.float32)),
        offsets_of(counts.field("counts").to_numpy()),
    )


def load_raters(model: str, dimension: int) -> list[Rater]:
    if (encoder := load_text_encoder(resolve_model(model))) is None:
        return [DispersionRater()]
    prompt_vectors = encoder.embed(PROMPTS)
    if prompt_vectors.shape[1] != dimension:
        raise ModelError(f"These vectors were not made by {model}: name their model with --model.")
    return [PromptRater(prompt_vectors), DispersionRater()]


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Compare concreteness estimates with ratings.")
    parser.add_argument("vectors", type=Path, help="Parquet file from `engine export vectors`")
    parser.add_argument("ratings", type=Path, help="tab-separated, with columns Word and Conc.M")
    parser.add_argument("--model", default="default", help="the model that made the vectors")
    arguments = parser.parse_args(argv)

    ratings = read_ratings(arguments.ratings)
    words, vectors, offsets = read_vectors(arguments.vectors)
    try:
        raters = load_raters(arguments.model, vectors.shape[1])
    except PictolexError as error:
        raise SystemExit(str(error)) from error
    human = np.array([ratings.get(folded(word), np.nan) for word in words])
    halves = np.array([half_of(word) for word in words])

    print(f"{'rater':<12}{'half':<13}{'words':>6}{'spearman':>10}")
    for rater in raters:
        estimates = rater.rate(vectors, offsets)
        for half in ("development", "test"):
            chosen = (halves == half) & np.isfinite(human)
            correlation = spearmanr(estimates[chosen], human[chosen]).statistic
            print(f"{rater.source:<12}{half:<13}{chosen.sum():>6}{correlation:>10.3f}")


if __name__ == "__main__":
    main()
