"""One vector for a word's pictures, in which those that agree with the rest count for more."""

import numpy as np

from engine.arrays import Floats, spread, unit_rows

_MOST_PEERS = 64
# A high power counts only close likeness. The floor lets pictures that are all unlike count alike.
_POWER, _FLOOR = 3, 0.003


def consensus(images: Floats, usual_picture: Floats) -> Floats:
    """The weighted mean of one or more unit rows, as a unit vector."""
    count = len(images)
    weights = np.ones(count, np.float32)
    if count > 2:
        distinctive = unit_rows(images - usual_picture)
        peers = spread(count, _MOST_PEERS) if count > _MOST_PEERS else np.arange(count)
        agreement = (distinctive @ distinctive[peers].T).clip(min=0) ** _POWER
        agreement[peers, np.arange(len(peers))] = 0
        weights = agreement.mean(axis=1) + np.float32(_FLOOR)
    mean: Floats = unit_rows((weights @ images)[None])[0]
    return mean
