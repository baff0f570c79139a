"""The probability that a gloss is right, allowing that the right name may not be in the list.

It is a logistic regression, which benchmarks/glosses/fit.py fits with and without the right names.
When the right name is missing, a near miss can look just as good, so the upper range is squeezed:
0.7 is given only where 70% were right with half of the right names missing from the English list,
or with four in five missing from a user's.
"""

import numpy as np

from engine.arrays import Doubles, Floats, Ints, Mask

SURE = 0.7
# For a name of the English list, then for one of a user's. The columns are those of `evidence`.
WEIGHTS = np.array(
    [
        [-5.073, 0.033, 0.338, 0.399, 0.81, -0.278, 0.186, 0.219],
        [-3.865, 0.108, 0.34, 0.118, 0.825, 0.043, 0.0, 0.201],
    ]
)
# The regression's value that becomes `SURE`, for each. Values up to `_UNCHANGED` stay as they are.
THRESHOLDS = (0.905, 0.975)
_UNCHANGED, _MOST_ODDS = 0.5, 6.0


def evidence(
    rows: Ints, scores: Floats, fits: Floats, priors: Floats, is_own: Mask, pictures: int
) -> Doubles:
    """A row of features for each of `rows`, given every name's score, fit and prior."""
    weights = np.exp((scores - scores.max()).clip(min=-60), dtype=np.float64)
    own, english = weights[is_own].sum(), weights[~is_own].sum()
    chosen = weights[rows]
    rivals = np.where(is_own[rows], own, english) - chosen
    odds = np.log(chosen / np.maximum(rivals, chosen * np.exp(-_MOST_ODDS)))
    return np.column_stack(
        (
            np.ones(len(rows)),
            odds,
            np.maximum(odds, 0),
            np.log(chosen / (own + english)),
            fits[rows],
            fits[rows] - fits[~is_own].max(),
            np.where(is_own[rows], 0, priors[rows]),
            np.full(len(rows), np.log(min(pictures, 4))),
        )
    )


def confidences(features: Doubles, is_own: Mask) -> Doubles:
    """For names in order of score. None is above an earlier one, and they add up to 1 at most."""
    odds = np.einsum("ij,ij->i", features, WEIGHTS[is_own.astype(int)])
    chances = 1 / (1 + np.exp(-odds.clip(-60, 60)))
    english, own = (
        np.interp(chances, (0, _UNCHANGED, threshold, 1), (0, _UNCHANGED, SURE, 1))
        for threshold in THRESHOLDS
    )
    falling = np.minimum.accumulate(np.where(is_own, own, english))
    capped: Doubles = np.minimum(falling, (1 - falling.cumsum() + falling).clip(min=0))
    return capped
