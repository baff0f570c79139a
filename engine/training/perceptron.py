"""Fitting a perceptron with one hidden layer, by squared loss."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from engine.arrays import Floats
from engine.perceptron import Perceptron


def fit_perceptron(
    inputs: Floats, targets: Floats, scale: Floats, units: int, decay: float, iterations: int
) -> Perceptron:
    """It is fitted on centred inputs over `scale`, and takes them as they are.

    An input whose scale is infinite is ignored.
    """
    centre, mean = inputs.mean(axis=0), targets.mean()
    network = MLPRegressor(
        hidden_layer_sizes=(units,),
        solver="lbfgs",
        alpha=decay,
        max_iter=iterations,
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit((inputs - centre) / scale, targets - mean)
    weights = network.coefs_[0].astype(np.float64) / scale[:, None]
    return Perceptron(
        hidden_weights=weights,
        hidden_bias=network.intercepts_[0] - centre @ weights,
        output_weights=network.coefs_[1][:, 0].astype(np.float64),
        output_bias=network.intercepts_[1].astype(np.float64) + mean,
    )
