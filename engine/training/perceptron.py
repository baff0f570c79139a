"""Fitting the paper's reranker: four hidden units, +1 or -1, squared loss and Adam."""

import numpy as np

from engine.arrays import Doubles, Floats, Mask
from engine.perceptron import Perceptron
from engine.training.adam import minimise

HIDDEN_UNITS, STEPS, RATE, DECAY, BATCH = 4, 500, 0.05, 1e-3, 2048
# Wrong pairs far outnumber right ones, which would leave the right ones too little say.
RIGHT_SHARE = 0.25


def fit_perceptron(inputs: Floats, right: Mask, used: int) -> Perceptron:
    """It ignores all but the first `used` inputs."""
    random = np.random.default_rng(0)
    centre, scale = inputs.mean(axis=0), inputs.std(axis=0).clip(min=1e-6)
    rows = ((inputs - centre) / scale)[:, :used]
    hidden, bias = random.uniform(0.1, 0.5, (used, HIDDEN_UNITS)), np.linspace(-1, 1, HIDDEN_UNITS)
    output, offset = np.full(HIDDEN_UNITS, 0.2), np.array([-1.0])
    counts = {True: round(RIGHT_SHARE * BATCH), False: BATCH - round(RIGHT_SHARE * BATCH)}
    pools = {label: np.flatnonzero(right == label) for label in counts}
    labels = np.repeat([1.0, -1.0], list(counts.values()))

    def gradients() -> list[Doubles]:
        batch = rows[np.concatenate([random.choice(pools[each], counts[each]) for each in counts])]
        active = np.maximum(batch @ hidden + bias, 0)
        errors = (active @ output + offset - labels) / BATCH
        back = np.outer(errors, output) * (active > 0)
        return [
            batch.T @ back + DECAY * hidden,
            back.sum(axis=0),
            errors @ active + DECAY * output,
            errors.sum(keepdims=True),
        ]

    minimise([hidden, bias, output, offset], gradients, STEPS, RATE)
    weights = np.pad(hidden, ((0, inputs.shape[1] - used), (0, 0))) / scale[:, None]
    return Perceptron(weights, bias - centre @ weights, output, offset)
