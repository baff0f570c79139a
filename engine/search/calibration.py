"""Fitting a language pair's calibration with no dictionary, and keeping it until it is stale."""

import zipfile
from contextlib import suppress
from dataclasses import asdict, fields, replace
from functools import partial
from pathlib import Path

import numpy as np

from engine.arrays import Floats, Ints, offsets_of, spread
from engine.pack.pack import Pack
from engine.pack.projection import principal_components, sample_size
from engine.progress import Progress
from engine.search.calibrated import TINY, CalibratedQuery, Calibration, Whitening
from engine.search.options import Method, Search
from engine.search.scoring import TEMPERATURE_SHARE, MaxMaxQuery, Query, Scoring
from engine.search.searcher import Searcher
from index_config.errors import InputError
from index_config.layout import replacing

# Raise this when the recipe changes, so that stored statistics go stale.
RECIPE = 1
WHITENED_AXES, SHRINKAGE = 256, 0.5
# A handful of words is no language: their centre is drawn to the target's, as if by this many more.
CENTRE_PRIOR_WORDS = 10
SHORTEST_CENTROID = 0.05
SPREAD_SOURCES, SPREAD_TARGETS = 48, 192
# Each sampled source word shares one vote among its best candidates, which pay for their votes.
VOTED_CANDIDATES, FREE_VOTES = 32, 0.05
FEWEST_VOTERS, MOST_VOTERS, MOST_IMAGE_PAIRS = 64, 10_000, 2e10


def scoring_for(
    method: Method, source: Pack, searcher: Searcher, file: Path | None, progress: Progress
) -> Scoring:
    if method == Method.CALIBRATED:
        return partial(
            CalibratedQuery, searcher.pack, calibration_for(source, searcher, file, progress)
        )
    return partial(MaxMaxQuery if method == Method.MAXMAX else Query, searcher.pack)


def calibration_for(
    source: Pack, searcher: Searcher, file: Path | None, progress: Progress
) -> Calibration:
    """The statistics in `file` if they came from these generations, or else new ones."""
    stamp = f"{RECIPE} {source.stamp} {searcher.pack.stamp}"
    with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        if file:
            with np.load(file) as stored:
                if stored["stamp"] == stamp:
                    return Calibration(*(stored[field.name][()] for field in fields(Calibration)))
    calibration = _fit(source, searcher, progress)
    # It is only a cache, so an index that cannot be written to still answers.
    with suppress(OSError, InputError):
        if file:
            with replacing(file) as scratch, scratch.open("wb") as opened:
                np.savez(opened, stamp=stamp, **asdict(calibration))
    return calibration


def _fit(source: Pack, searcher: Searcher, progress: Progress) -> Calibration:
    progress("Calibrating", 0, None)
    target = searcher.pack
    sources, targets = source.shuffled, target.shuffled
    calibration = _whiten(source, sources, target, targets)

    scoring, sample = partial(CalibratedQuery, target, calibration), targets[:SPREAD_TARGETS]
    queries = (scoring(_images(source, slot)) for slot in sources[:SPREAD_SOURCES])
    spreads = [query.exact(sample).std() for query in queries]
    temperature = max(TEMPERATURE_SHARE * float(np.mean(spreads)), float(TINY))

    affordable = np.searchsorted(np.cumsum(source.sizes[sources]), MOST_IMAGE_PAIRS / target.images)
    voters = sources[: np.clip(affordable, FEWEST_VOTERS, MOST_VOTERS)]
    everything = replace(searcher, candidates=target.candidates(), min_concreteness=None)
    queries = (scoring(_images(source, slot)) for slot in voters)
    votes = np.zeros(len(target.live))
    for done, proposal in enumerate(
        everything.proposals(queries, Search.SCAN, VOTED_CANDIDATES), 1
    ):
        # The last votes carry little weight, so a generous shortlist is certainty enough.
        slots = proposal.rescorer.slots[proposal.rescorer.leaders(2 * VOTED_CANDIDATES)]
        scores = proposal.query.exact(slots)
        weights = np.exp((scores - scores.max()) / temperature, dtype=np.float64)
        weights[scores < np.sort(scores)[-VOTED_CANDIDATES:][0]] = 0
        votes[slots] += weights / weights.sum()
        progress("Calibrating", done, len(voters))
    penalties = (temperature * np.log1p(votes / FREE_VOTES)).astype(np.float32)
    return replace(calibration, temperature=temperature, penalties=penalties)


def _whiten(source: Pack, sources: Ints, target: Pack, targets: Ints) -> Calibration:
    rows = _sample_images(target, targets)
    target_centre = rows.mean(axis=0)
    rows -= target_centre
    variances, directions = principal_components(rows)
    variances = variances[:WHITENED_AXES].clip(min=0)
    floor = SHRINKAGE * float((rows * rows).sum()) / target.dimension + TINY
    axes = (directions[:, :WHITENED_AXES] * np.sqrt(variances / (variances + floor))).astype(
        np.float32
    )
    whitening = Whitening(axes.T)
    image_length = max(float(whitening.apply(rows)[1].mean()), 1e-3)

    trust = len(sources) / (len(sources) + CENTRE_PRIOR_WORDS)
    source_centre = (
        trust * _sample_images(source, sources).mean(axis=0) + (1 - trust) * target_centre
    )
    lengths = [
        whitening.apply(segment.means[start : start + 4096] - target_centre)[1]
        for segment in target.segments
        for start in range(0, len(segment.means), 4096)
    ]
    centroid_lengths = np.concatenate(lengths).clip(min=SHORTEST_CENTROID * image_length)
    no_penalties = np.zeros_like(centroid_lengths)
    return Calibration(
        source_centre,
        target_centre,
        whitening.axes,
        image_length,
        1.0,
        centroid_lengths,
        no_penalties,
    )


def _sample_images(pack: Pack, slots: Ints) -> Floats:
    offsets = offsets_of(pack.sizes[slots])
    rows = spread(int(offsets[-1]), 2 * sample_size(pack.dimension))
    cuts = np.searchsorted(rows, offsets)
    chosen = [
        pack.vectors(slots[word])[rows[cuts[word] : cuts[word + 1]] - offsets[word]]
        for word in np.flatnonzero(np.diff(cuts))
    ]
    return np.concatenate(chosen, dtype=np.float32)


def _images(pack: Pack, slot: int) -> Floats:
    return pack.vectors(slot).astype(np.float32)
