"""Fitting a language pair's calibration with no dictionary."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from engine.arrays import Floats, Ints, offsets_of, spread
from engine.methods.calibrated.cache import CalibrationCache
from engine.methods.calibrated.frequencies import commonness
from engine.methods.calibrated.query import (
    TINY,
    CalibratedQuery,
    Calibration,
    Whitening,
    centroid_lengths,
)
from engine.methods.calibrated.update import history_of, updated
from engine.methods.calibrated.votes import Ballots
from engine.npz import Arrays
from engine.pack.catalogue import Catalogue
from engine.pack.language import Language
from engine.pack.pack import Pack, open_pack
from engine.pack.projection import principal_components, sample_size
from engine.pack.publish import publish
from engine.progress import Progress
from engine.search.query import TEMPERATURE_SHARE
from engine.search.searcher import Searcher
from index_config.errors import StoreError

# Raise this when the recipe changes, so that stored statistics go stale.
RECIPE = 4
FETCHED_IMAGES_PER_WORD = 8
WHITENED_AXES, SHRINKAGE = 256, 0.5
# A handful of words is no language: their centre is drawn to the target's, as if by this many more.
CENTRE_PRIOR_WORDS = 10
SPREAD_SOURCES, SPREAD_TARGETS = 48, 192


def calibration_for(
    source: Catalogue, searcher: Searcher, cache: CalibrationCache, progress: Progress
) -> Calibration:
    """The kept statistics if they came from these words and images, or else new ones."""
    target = searcher.catalogue
    stamps = [f"{RECIPE} {source.content} {target.content}"]
    if any(map(_is_too_large_to_fetch, (source, target))):
        stamps.append(f"{stamps[0]} sampled")
    if calibration := cache.read(target, *stamps):
        return calibration
    if target.is_packed:
        stale = cache.stale(f"{RECIPE} ")
        found = updated(*stale, source, searcher, progress) if stale else None
        calibration, history = found or _fit(source, searcher, progress)
    else:
        calibration, history = _fit_to_samples(source, searcher, progress), {}
    calibration = replace(calibration, commonness=commonness(target.words, searcher.target.code))
    cache.write(target, stamps[-1], calibration, history)
    return calibration


def _fit_to_samples(source: Catalogue, searcher: Searcher, progress: Progress) -> Calibration:
    """For a client with no packs. Hubs cannot be found in a sample of the target."""
    target = searcher.catalogue
    progress("Calibrating", 0, None)
    with TemporaryDirectory(prefix="pictolex-", ignore_cleanup_errors=True) as scratch:
        foreign, native = (
            _fetched(side, Path(scratch, name)) for name, side in (("a", source), ("b", target))
        )
        fitted, _ = _fit(foreign, replace(searcher, target=Language("", native)), progress)
    penalties = np.zeros(len(target.live), np.float32)
    if not _is_too_large_to_fetch(target):
        penalties[[target.slots[word] for word in native.words]] = fitted.penalties
    lengths = centroid_lengths(target, fitted.whitening, fitted.target_centre, fitted.image_length)
    return replace(fitted, centroid_lengths=lengths, penalties=penalties)


def _is_too_large_to_fetch(side: Catalogue) -> bool:
    return not side.is_packed and side.images > 2 * sample_size(side.dimension)


def _fetched(side: Catalogue, folder: Path) -> Pack:
    points = side.points(side.candidates())
    if _is_too_large_to_fetch(side):
        words = side.shuffled[: sample_size(side.dimension) // FETCHED_IMAGES_PER_WORD]
        points = side.points(np.sort(words), FETCHED_IMAGES_PER_WORD)
    publish(folder, None, (), points)
    if (pack := open_pack(folder)) is None:
        raise StoreError("The server has lost a language's images: run `engine check`.")
    return pack


def _fit(source: Catalogue, searcher: Searcher, progress: Progress) -> tuple[Calibration, Arrays]:
    progress("Calibrating", 0, None)
    target = searcher.catalogue
    sources, targets = source.shuffled, target.shuffled
    calibration = _whiten(source, sources, target, targets)

    scoring, sample = partial(CalibratedQuery, target, calibration), targets[:SPREAD_TARGETS]
    queries = (scoring(source.vectors(slot)) for slot in sources[:SPREAD_SOURCES])
    spreads = [query.exact(sample).std() for query in queries]
    temperature = max(TEMPERATURE_SHARE * float(np.mean(spreads)), float(TINY))

    calibration, ballots = (
        replace(calibration, temperature=temperature),
        Ballots.blank(source, target),
    )
    ballots.cast(np.arange(len(ballots.voters)), source, searcher, calibration, progress)
    penalties = ballots.penalties(target, temperature)
    return replace(calibration, penalties=penalties), history_of(ballots, source, target)


def _whiten(source: Catalogue, sources: Ints, target: Catalogue, targets: Ints) -> Calibration:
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
    lengths = centroid_lengths(target, whitening, target_centre, image_length)
    zeros = np.zeros_like(lengths)
    return Calibration(
        source_centre,
        target_centre,
        whitening.axes,
        image_length,
        1.0,
        lengths,
        penalties=zeros,
        commonness=zeros,
    )


def _sample_images(pack: Catalogue, slots: Ints) -> Floats:
    offsets = offsets_of(pack.sizes[slots])
    rows = spread(int(offsets[-1]), 2 * sample_size(pack.dimension))
    cuts = np.searchsorted(rows, offsets)
    chosen = [
        pack.vectors(slots[word])[rows[cuts[word] : cuts[word + 1]] - offsets[word]]
        for word in np.flatnonzero(np.diff(cuts))
    ]
    return np.concatenate(chosen, dtype=np.float32)
