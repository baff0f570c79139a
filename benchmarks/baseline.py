"""Exhaustive AvgMax in blocked float32 NumPy: the baseline for speed and for agreement."""

import time
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from engine.arrays import Floats, unit_rows

BLOCK_ROWS = (1024, 4096, 16_384)


def read_words(path: Path) -> dict[str, Floats]:
    parts: dict[str, list[Floats]] = {}
    for batch in pq.ParquetFile(path).iter_batches(8192, columns=["word", "vector"]):
        vectors = unit_rows(batch["vector"].flatten().to_numpy().reshape(len(batch), -1))
        words = np.array(batch["word"].to_pylist(), object)
        for word in dict.fromkeys(words):
            parts.setdefault(word, []).append(vectors[words == word])
    return {word: np.concatenate(parts.pop(word)) for word in list(parts)}


class BlockedNumpy:
    """Words of one size share a matrix, so each block is one product, one max and one mean."""

    def __init__(self, images: dict[str, Floats]) -> None:
        self.words = sorted(images, key=lambda word: len(images[word]))
        sizes = sorted({len(each) for each in images.values()})
        self._groups = [
            np.stack([images[word] for word in self.words if len(images[word]) == size])
            for size in sizes
        ]
        self._block_rows = BLOCK_ROWS[0]

    def tune(self, query: Floats) -> None:
        """Take the block size that is fastest here."""

        def seconds(rows: int) -> float:
            self._block_rows, started = rows, time.perf_counter()
            self.scores(query)
            return time.perf_counter() - started

        self._block_rows = min(BLOCK_ROWS, key=lambda rows: min(seconds(rows), seconds(rows)))

    def scores(self, query: Floats) -> Floats:
        scores = []
        for group in self._groups:
            count, size, dimension = group.shape
            step = max(1, self._block_rows // size)
            for start in range(0, count, step):
                cosines = group[start : start + step].reshape(-1, dimension) @ query.T
                scores.append(cosines.reshape(-1, size, len(query)).max(axis=1).mean(axis=1))
        return np.concatenate(scores)
