"""Learning a text scorer from two monolingual vector files and seed pairs."""

from collections.abc import Collection, Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from engine.arrays import Floats, Halves, Ints, mean_of_nearest, unit_rows
from engine.files.word_vectors import WordVectors, read_vectors
from engine.methods.word_vectors import MappedVectors
from engine.npz import Arrays
from engine.training.adam import minimise
from index_config.errors import InputError
from index_config.words import folded

# Beyond the index's and the dictionary's words, a model keeps this many of a file's first.
SOURCE_WORDS, TARGET_WORDS = 200_000, 30_000
ROWS_PER_BLOCK = 4096
RIDGE, CSLS_NEIGHBOURS, CSLS_SOURCES = 0.1, 10, 10_000
BPR_STEPS, BPR_PAIRS, BPR_RIVALS, BPR_RATE, BPR_DECAY = 200, 256, 1024, 0.3, 1e-5
FEWEST_SEED_PAIRS = 10


class Mapper(StrEnum):
    CSLS = "csls"
    BPR = "bpr"


class Spaces:
    """Both languages' vectors: unit, centred, and unit again.

    `sources` and `targets` give each folded word's row in `foreign` and in `native`.
    """

    def __init__(self, source: WordVectors, target: WordVectors) -> None:
        self.sources, self.targets, self._spellings = source.rows, target.rows, target.words
        self.foreign, self.native = _prepared(source.matrix), _prepared(target.matrix)

    @classmethod
    def read(
        cls,
        files: Sequence[Path],
        sources: Collection[str],
        targets: Collection[str],
        codes: tuple[str, str] = ("", ""),
    ) -> Self:
        """The files' commonest words, and these, in the languages that have the `codes`."""
        depths = SOURCE_WORDS, TARGET_WORDS
        sides = list(map(read_vectors, files, (sources, targets), depths, codes))
        for file, side in zip(files, sides, strict=True):
            if not side.words:
                raise InputError(f"{file} holds no word vectors.")
        # Languages share enough loanwords for a model to be fitted the wrong way round.
        depth = min(TARGET_WORDS, *(len(side.words) for side in sides))

        def covered(*languages: Collection[str]) -> int:
            return sum(
                side.rows.get(word, depth) < depth
                for side, words in zip(sides, languages, strict=True)
                for word in set(map(folded, words))
            )

        if covered(targets, sources) > covered(sources, targets):
            raise InputError(
                "Each vector file fits the other language better: exchange `source_vectors` and "
                "`target_vectors`."
            )
        return cls(*sides)

    def offered(self, indexed: Collection[str]) -> list[str]:
        """The target words that can be a translation. Files also list punctuation and numbers."""
        return [word for word in self.targets if word in indexed or any(map(str.isalpha, word))]

    def target_rows(self, words: Sequence[str]) -> Ints:
        return np.array([self.targets[word] for word in words], np.int64)

    def fit(self, mapper: Mapper, seeds: Mapping[str, Collection[str]]) -> Floats:
        """The matrix that takes a source vector into the target's space."""
        pairs = np.array(
            [
                (self.sources[word], self.targets[other])
                for word, others in seeds.items()
                for other in others
                if word in self.sources and other in self.targets
            ]
        )
        if len(pairs) < FEWEST_SEED_PAIRS:
            raise InputError(
                f"Only {len(pairs)} dictionary pairs are left to map one language's word vectors "
                f"to the other's, and it takes {FEWEST_SEED_PAIRS} at the very least."
            )
        if mapper == Mapper.BPR:
            return self._ranking_map(pairs)
        foreign, native = self.foreign[pairs[:, 0]], self.native[pairs[:, 1]]
        gram = foreign.T @ foreign + RIDGE * np.eye(foreign.shape[1], dtype=np.float32)
        return np.linalg.solve(gram, foreign.T @ native).astype(np.float32)

    def scorer(
        self,
        mapper: Mapper,
        matrix: Floats,
        sources: Sequence[str],
        targets: Sequence[str],
        usual: int,
    ) -> MappedVectors:
        """Scores will be standardised by those of the first `usual` targets."""
        rows = self.target_rows(targets)
        natives, penalties = self.native[rows], np.zeros(len(rows), np.float32)
        if mapper == Mapper.CSLS:
            penalties = self.hubness(matrix, natives)
        return self.scored(mapper.value, matrix, sources, rows, natives, penalties, usual)

    def hubness(self, matrix: Floats, natives: Floats) -> Floats:
        """CSLS's penalty on each of `natives`. Its other term is the same for all of them."""
        common = unit_rows(self.foreign[:CSLS_SOURCES] @ matrix)
        return mean_of_nearest(natives, common, CSLS_NEIGHBOURS) / np.float32(2)

    def scored(
        self,
        name: str,
        matrix: Floats,
        sources: Sequence[str],
        rows: Ints,
        natives: Floats,
        penalties: Floats,
        usual: int,
    ) -> MappedVectors:
        own = np.array([self.sources[word] for word in sources], np.int64)
        arrays: Arrays = {
            "mapped": projected(self.foreign, own, matrix),
            "natives": natives.astype(np.float16),
            "penalties": penalties,
            "usual": np.array(usual),
        }
        return MappedVectors(name, sources, [self._spellings[row] for row in rows], arrays)

    def _ranking_map(self, pairs: Ints) -> Floats:
        """Bayesian Personalized Ranking: a known pair should outscore an unknown one in its row.

        Nearly any random rival is easy to beat, so each pair meets the best of a random sample.
        """
        random, shape = np.random.default_rng(0), (len(self.foreign), len(self.native))
        known = csr_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape)
        matrix = np.zeros((self.foreign.shape[1], self.native.shape[1]), np.float32)

        def gradients() -> list[Floats]:
            words, right = pairs[random.integers(len(pairs), size=BPR_PAIRS)].T
            rivals = np.unique(random.choice(pairs[:, 1], BPR_RIVALS))
            foreign, bad = self.foreign[words], self.native[rivals]
            mapped = foreign @ matrix
            scores = mapped @ bad.T
            scores[known[words][:, rivals].nonzero()] = -np.inf
            gaps = bad[scores.argmax(axis=1)] - self.native[right]
            pull = expit((mapped * gaps).sum(axis=1, keepdims=True))
            return [foreign.T @ (pull * gaps) / BPR_PAIRS + BPR_DECAY * matrix]

        minimise([matrix], gradients, BPR_STEPS, BPR_RATE)
        return matrix


def projected(vectors: Floats, rows: Ints, matrix: Floats) -> Halves:
    """Unit rows of `vectors[rows] @ matrix`."""
    result = np.empty((len(rows), matrix.shape[1]), np.float16)
    for part in _blocks(len(rows)):
        result[part] = unit_rows(vectors[rows[part]] @ matrix)
    return result


def _prepared(vectors: Floats) -> Floats:
    units = np.empty(vectors.shape, np.float32)
    for part in _blocks(len(units)):
        units[part] = unit_rows(vectors[part])
    centre = units.mean(axis=0)
    for part in _blocks(len(units)):
        units[part] = unit_rows(units[part] - centre)
    return units


def _blocks(rows: int) -> list[slice]:
    """Working on all of a large file's rows at once would take several copies of them."""
    return [slice(start, start + ROWS_PER_BLOCK) for start in range(0, rows, ROWS_PER_BLOCK)]
