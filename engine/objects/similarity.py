"""Distributional similarity: words are alike if the same tokens stand to their left and right."""

import numpy as np
from scipy.sparse import csr_array, hstack

from engine.arrays import PRODUCTS_PER_BLOCK, Floats, Ints, mean_of_highest

CONTEXTS, NEAREST_SEEDS = 2000, 10


def context_vectors(follows: csr_array, words: Ints) -> csr_array:
    """Unit rows with the square roots of how often each common token is a neighbour."""
    contexts = np.argsort(-follows.sum(axis=1), kind="stable")[:CONTEXTS]
    sides = [follows[contexts][:, words].T, follows[:, contexts][words]]
    vectors = csr_array(hstack(sides, format="csr", dtype=np.float32))
    totals = np.repeat(vectors.sum(axis=1), np.diff(vectors.indptr))
    vectors.data = np.sqrt(vectors.data / totals)
    return vectors


def seed_similarity(vectors: csr_array, seeds: Ints) -> Floats:
    """Each row's mean cosine to the nearest of the `seeds` rows, itself among them if it is one."""
    step = max(1, PRODUCTS_PER_BLOCK // len(seeds))
    columns = vectors[seeds].T.tocsr()
    blocks = (vectors[at : at + step] @ columns for at in range(0, vectors.shape[0], step))
    return np.concatenate([mean_of_highest(each.toarray(), NEAREST_SEEDS) for each in blocks])
