"""A synthetic corpus of image vectors, for speed and agreement. It says nothing of accuracy.

Like CLIP's vectors, these lie in a narrow cone and have a steep spectrum. Words are mixtures of two
senses, senses gather in topics, and some of a word's images show another word.
"""

import argparse
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from engine.arrays import Floats, Ints, runs, unit_rows


def write_corpus(
    folder: Path,
    words: int = 10_000,
    dimension: int = 512,
    ragged: bool = False,
    seed: int = 0,
    images: int = 100,
) -> None:
    """Write en.parquet, qaa.parquet with 200 words at most, and dict.tsv."""
    random = np.random.default_rng(seed)
    rank = min(dimension, 512)
    axes = np.linalg.qr(random.standard_normal((dimension, rank), np.float32))[0].T
    spectrum = (np.arange(rank, dtype=np.float32) + 4) ** -0.65
    shape = (spectrum / np.linalg.norm(spectrum))[:, None] * axes

    def noise(count: int) -> Floats:
        return random.standard_normal((count, rank), np.float32)

    topics = noise(max(1, words // 25))
    senses = 0.35 * (topics[random.integers(len(topics), size=2 * words)] + noise(2 * words))

    def write(lang: str, count: int, usual_size: int, stray_share: float) -> None:
        sizes: Ints = np.full(count, usual_size)
        if ragged:
            sizes = random.lognormal(np.log(45), 0.9, count).astype(int).clip(1, 100)
        schema = pa.schema({"word": pa.string(), "vector": pa.list_(pa.float32(), dimension)})
        with pq.ParquetWriter(folder / f"{lang}.parquet", schema, use_dictionary=False) as file:
            for run in runs(sizes, 20_000):
                owners = np.repeat(np.arange(count)[run], sizes[run])
                shown = 2 * owners + (random.random(len(owners)) < 0.3)
                stray = random.random(len(owners)) < stray_share
                shown[stray] = random.integers(len(senses), size=stray.sum())
                vectors = 0.75 * axes[-1] + (senses[shown] + 0.45 * noise(len(owners))) @ shape
                column = pa.FixedSizeListArray.from_arrays(unit_rows(vectors).ravel(), dimension)
                file.write_table(pa.table([[f"{lang}{n}" for n in owners], column], schema=schema))

    folder.mkdir(parents=True, exist_ok=True)
    write("en", words, images, 0.15)
    write("qaa", min(words, 200), round(0.64 * images), 0.5)
    (folder / "dict.tsv").write_text("".join(f"qaa{n}\ten{n}\n" for n in range(min(words, 200))))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--words", type=int, default=10_000)
    parser.add_argument("--dimension", type=int, default=512)
    parser.add_argument("--ragged", action="store_true", help="1 to 100 images, median 45")
    parser.add_argument("--images", type=int, default=100, help="for each English word")
    parser.add_argument("--seed", type=int, default=0)
    write_corpus(**vars(parser.parse_args()))
