"""How well each name fits a picture, alone and with its narrower names."""

import numpy as np

from engine.arrays import Floats
from engine.glosses.names import Names
from engine.kernels.products import products

_SHARPNESS = 2.1


def damped(vectors: Floats, names: Names) -> Floats:
    """Less of what sets whole kinds of picture apart, such as being drawn or taken outdoors."""
    rest: Floats = vectors - (vectors @ names.damping.T) @ names.damping
    return rest


def standard_fits(pictures: Floats, names: Names, english: int) -> Floats:
    """For each row, every name's cosine as a standard score among the first `english` names."""
    # No row's rounding may depend on the other rows.
    queries = np.stack([damped(picture - names.bias, names) for picture in pictures])
    cosines = products(names.vectors, queries).T.copy()
    cosines -= cosines[:, :english].mean(axis=1, keepdims=True)
    fits: Floats = cosines / cosines[:, :english].std(axis=1, keepdims=True).clip(min=1e-6)
    return fits


def support(fits: Floats, names: Names) -> Floats:
    """The log of how many times likelier each name becomes when its narrower names count for it."""
    likelihoods = np.exp((_SHARPNESS * (fits - fits.max())).clip(min=-60))
    narrower, broader = names.broader.T
    lent = np.bincount(broader, likelihoods[narrower] * names.broader_weights, len(fits))
    gain: Floats = np.log1p(lent.astype(np.float32) / likelihoods)
    return gain
