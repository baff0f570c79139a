"""Learning a text scorer from two monolingual vector files and seed pairs."""

from collections.abc import Collection, Mapping, Sequence
from enum import StrEnum

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from engine.arrays import Floats, Ints, mean_of_nearest, unit_rows
from engine.files.word_vectors import WordVectors
from engine.methods.word_vectors import MappedVectors
from engine.npz import Arrays
from engine.training.adam import minimise
from index_config.errors import InputError

RIDGE, CSLS_NEIGHBOURS, CSLS_SOURCES = 0.1, 10, 10_000
BPR_STEPS, BPR_PAIRS, BPR_RIVALS, BPR_RATE, BPR_DECAY = 200, 256, 1024, 0.3, 1e-5
FEWEST_SEED_PAIRS = 10


class Mapper(StrEnum):
    CSLS = "csls"
    BPR = "bpr"


class Spaces:
    """Both languages' vectors: unit, centred, and unit again. Words are given folded."""

    def __init__(self, source: WordVectors, target: WordVectors) -> None:
        self.source, self.target = source, target
        self._foreign, self._native = _prepared(source.matrix), _prepared(target.matrix)

    def fit(self, mapper: Mapper, seeds: Mapping[str, Collection[str]]) -> Floats:
        """The matrix that takes a source vector into the target's space."""
        pairs = np.array(
            [
                (self.source.rows[word], self.target.rows[other])
                for word, others in seeds.items()
                for other in others
                if word in self.source.rows and other in self.target.rows
            ]
        )
        if len(pairs) < FEWEST_SEED_PAIRS:
            raise InputError(
                f"Only {len(pairs)} dictionary pairs are left to map one language's word vectors "
                f"to the other's, and it takes {FEWEST_SEED_PAIRS} at the very least."
            )
        if mapper == Mapper.BPR:
            return self._ranking_map(pairs)
        foreign, native = self._foreign[pairs[:, 0]], self._native[pairs[:, 1]]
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
        rows = [self.target.rows[word] for word in targets]
        natives, penalties = self._native[rows], np.zeros(len(rows), np.float32)
        if mapper == Mapper.CSLS:
            # CSLS's other term is the same for all of a word's candidates.
            common = unit_rows(self._foreign[:CSLS_SOURCES] @ matrix)
            penalties += mean_of_nearest(natives, common, CSLS_NEIGHBOURS) / 2
        mapped = unit_rows(self._foreign[[self.source.rows[word] for word in sources]] @ matrix)
        arrays: Arrays = {
            "mapped": mapped.astype(np.float16),
            "natives": natives.astype(np.float16),
            "penalties": penalties,
            "usual": np.array(usual),
        }
        return MappedVectors(
            mapper.value, sources, [self.target.words[row] for row in rows], arrays
        )

    def _ranking_map(self, pairs: Ints) -> Floats:
        """Bayesian Personalized Ranking: a known pair should outscore an unknown one in its row.

        Nearly any random rival is easy to beat, so each pair meets the best of a random sample.
        """
        random, shape = np.random.default_rng(0), (len(self._foreign), len(self._native))
        known = csr_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape)
        matrix = np.zeros((self._foreign.shape[1], self._native.shape[1]), np.float32)

        def gradients() -> list[Floats]:
            words, right = pairs[random.integers(len(pairs), size=BPR_PAIRS)].T
            rivals = np.unique(random.choice(pairs[:, 1], BPR_RIVALS))
            foreign, bad = self._foreign[words], self._native[rivals]
            mapped = foreign @ matrix
            scores = mapped @ bad.T
            scores[known[words][:, rivals].nonzero()] = -np.inf
            gaps = bad[scores.argmax(axis=1)] - self._native[right]
            pull = expit((mapped * gaps).sum(axis=1, keepdims=True))
            return [foreign.T @ (pull * gaps) / BPR_PAIRS + BPR_DECAY * matrix]

        minimise([matrix], gradients, BPR_STEPS, BPR_RATE)
        return matrix


def _prepared(vectors: Floats) -> Floats:
    units = unit_rows(vectors)
    units -= units.mean(axis=0)
    return unit_rows(units)
