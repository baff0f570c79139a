"""A perceptron with one hidden layer, as plain arrays."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Doubles, Floats


@dataclass(frozen=True)
class Perceptron:
    hidden_weights: Doubles
    hidden_bias: Doubles
    output_weights: Doubles
    output_bias: Doubles

    def predict(self, features: Floats) -> Doubles:
        hidden = np.maximum(features @ self.hidden_weights + self.hidden_bias, 0)
        ratings: Doubles = hidden @ self.output_weights + self.output_bias
        return ratings
