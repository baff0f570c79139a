"""Bringing a large pair's calibration up to date after a small write, without fitting it again.

The whitening stays, and only the source words whose votes the write may have changed vote again.
"""

from dataclasses import replace

import numpy as np

from engine.arrays import Ints, PointIds, least
from engine.methods.calibrated.query import TINY, Calibration, centroid_lengths
from engine.methods.calibrated.votes import FREE_VOTES, Ballots
from engine.npz import Arrays
from engine.pack.catalogue import Catalogue
from engine.progress import Progress
from engine.search.searcher import Searcher
from index_config.schema import content_hash

# With fewer voters, a fit is quick enough to be done afresh.
FEWEST_VOTERS_UPDATED = 500
# It is also done afresh once this share of the words has come or gone since the last one.
MOST_DRIFT = 0.02
FIRST_NEIGHBOURS = 32


def history_of(ballots: Ballots, source: Catalogue, target: Catalogue, drift: float = 0) -> Arrays:
    """What `updated` will need. Words go by keys, since a write renumbers them."""
    if len(ballots.voters) < FEWEST_VOTERS_UPDATED:
        return {}
    return {
        "source_keys": _keys(source),
        "target_keys": _keys(target),
        "voters": ballots.voters,
        "voted": ballots.slots.astype(np.int32),
        "shares": ballots.shares,
        "drift": np.array(drift),
    }


def updated(
    old: Calibration, history: Arrays, source: Catalogue, searcher: Searcher, progress: Progress
) -> tuple[Calibration, Arrays] | None:
    """None if too much has changed."""
    target = searcher.catalogue
    sources, source_drift = _renumbering(history["source_keys"], source)
    targets, target_drift = _renumbering(history["target_keys"], target)
    if (drift := float(history["drift"]) + max(source_drift, target_drift)) > MOST_DRIFT:
        return None
    lengths = centroid_lengths(target, old.whitening, old.target_centre, old.image_length)
    calibration, ballots = replace(old, centroid_lengths=lengths), Ballots.blank(source, target)

    voters, voted = sources[history["voters"]], targets[history["voted"]]
    standing = np.flatnonzero((voters >= 0) & ((voted >= 0) | (history["shares"] == 0)).all(axis=1))
    _, rows, kept = np.intersect1d(ballots.voters, voters[standing], return_indices=True)
    ballots.slots[rows] = voted[standing[kept]].clip(min=0)
    ballots.shares[rows] = history["shares"][standing[kept]]
    fresh = np.zeros(len(ballots.voters), bool)

    def vote(wanted: Ints) -> None:
        ballots.cast(wanted[~fresh[wanted]], source, searcher, calibration, progress)
        fresh[wanted] = True

    vote(np.setdiff1d(np.arange(len(fresh)), rows))
    if len(arrivals := np.setdiff1d(target.candidates(), targets)):
        means = source.means[ballots.voters] - old.source_centre
        applied, lengths = old.whitening.apply(means)
        directions = applied / lengths.clip(min=TINY)[:, None]
        for slot in arrivals.tolist():
            # A new word draws its votes from those whose mean images are nearest its own.
            distances, count = -directions @ (target.mean(slot) - old.target_centre), 0
            while count < len(distances):
                count = max(FIRST_NEIGHBOURS, 2 * count)
                nearest = least(distances, count)
                vote(nearest)
                far = nearest[distances[nearest] >= np.median(distances[nearest])]
                if ballots.shares[far][ballots.slots[far] == slot].sum() < FREE_VOTES / 10:
                    break
    penalties = ballots.penalties(target, old.temperature)
    return replace(calibration, penalties=penalties), history_of(ballots, source, target, drift)


def _keys(words: Catalogue) -> PointIds:
    """For each slot, a number that stands for the word with these very images, or 0."""
    keys = np.zeros(len(words.live), np.uint64)
    for word, slot in words.slots.items():
        keys[slot] = int.from_bytes(content_hash(word.encode() + words.fingerprint(slot))[:8])
    return keys


def _renumbering(old_keys: PointIds, words: Catalogue) -> tuple[Ints, float]:
    """Each old slot's new one or -1, and the share of the words that came or went."""
    keys, slots = _keys(words), np.full(len(old_keys), -1)
    shared, old, new = np.intersect1d(old_keys, keys, return_indices=True)
    slots[old[shared > 0]] = new[shared > 0]
    changed = np.count_nonzero(old_keys) + len(words.slots) - 2 * np.count_nonzero(shared)
    return slots, float(changed / len(words.slots))
