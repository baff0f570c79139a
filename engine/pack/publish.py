"""Writing the next generation of a pack."""

import secrets
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from engine.arrays import Floats, Ints, Mask, offsets_of, spread
from engine.kernels.avgmax import byte_panel, coded_avgmax, encode_rows, row_step
from engine.pack.basis import Basis
from engine.pack.catalogue import CHUNK_VALUES
from engine.pack.columns import ColumnWriter
from engine.pack.fill import PROBES, Fill
from engine.pack.listing import summarise
from engine.pack.pack import CURRENT, SPARE, Pack, encoded_listing, open_pack
from engine.pack.projection import Projection, Tier
from engine.store.points import Points
from index_config.layout import write_atomically

# A segment is merged into the new one unless it is this many times larger. Sizes then fall
# geometrically: there are few segments, and a row is rewritten only a few times.
SIZE_RATIO = 2
SLOPE_SAMPLE_WORDS = 1000


def publish(
    folder: Path, old: Pack | None, changed: Collection[str], fresh: Iterable[Points]
) -> bool:
    """Replace the `changed` words by `fresh`, whose parts hold whole words in order.

    Returns False, and publishes nothing, if no word would remain.
    """
    tidy(folder)
    try:
        return _publish(folder, old, changed, fresh)
    finally:
        tidy(folder)


def tidy(folder: Path) -> None:
    """Delete what the published generation does not use: older ones, and any that was cut short."""
    pack = open_pack(folder)
    if pack is None and was_published(folder):
        # It may hold the only sound copy of some words.
        return
    used = {CURRENT, SPARE, *pack.parts} if pack else set()
    if pack:
        _keep_spare(folder, pack.published)
    for entry in folder.glob("*"):
        if entry.name not in used:
            # Readers' maps outlive the files. Where they pin them instead, a later write cleans up.
            with suppress(OSError):
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()


def was_published(folder: Path) -> bool:
    return (folder / CURRENT).exists() or (folder / SPARE).exists()


def compact(folder: Path, pack: Pack) -> None:
    """Write it afresh, which leaves nothing of masked words in its segments or its basis."""
    publish(folder, None, (), pack.points(pack.candidates()))


def _keep_spare(folder: Path, listing: bytes) -> None:
    if not (folder / SPARE).exists() or (folder / SPARE).read_bytes() != listing:
        write_atomically(folder / SPARE, listing)


def _publish(
    folder: Path, old: Pack | None, changed: Collection[str], fresh: Iterable[Points]
) -> bool:
    generation = old.generation + 1 if old else 1
    # The token keeps a rebuilt pack from being mistaken for one that a reader holds.
    stamp = f"{generation:06}-{secrets.token_hex(4)}"
    segment = ColumnWriter(folder / f"{stamp}.segment")
    rows = sum(_append(segment, points) for points in fresh)

    names, masked, basis = [], [], None
    if old:
        live = old.live.copy()
        live[[old.slots[word] for word in changed if word in old.slots]] = False
        kept = _segments_to_keep(old, live, rows)
        boundary = old.first_slots[kept]
        carried = boundary + np.flatnonzero(live[boundary:])
        rows += sum(_append(segment, points) for points in old.points(carried))
        names = [part.name for part in old.segments[:kept]]
        masked = np.flatnonzero(~live[:boundary]).tolist()
        basis = old.basis if kept else None
    if rows:
        basis = _compress(segment, basis)
        names.append(segment.folder.name)
    if basis is None:
        return False

    listing = {
        "generation": generation,
        "stamp": stamp,
        "basis": basis.name,
        "segments": names,
        "masked": masked,
    }
    write_atomically(folder / CURRENT, encoded_listing(listing))
    return True


def _segments_to_keep(pack: Pack, live: Mask, new_rows: int) -> int:
    live_rows = np.add.reduceat(pack.sizes * live, pack.first_slots[:-1])
    mostly_masked = 2 * live_rows <= [segment.offsets[-1] for segment in pack.segments]
    kept = int(np.argmax(mostly_masked)) if mostly_masked.any() else len(pack.segments)
    while kept and live_rows[kept - 1] <= SIZE_RATIO * (new_rows + live_rows[kept:].sum()):
        kept -= 1
    return kept


def _append(segment: ColumnWriter, points: Points) -> int:
    segment.append(**summarise(points), vectors=points.vectors, ids=points.ids, ranks=points.ranks)
    segment.append_texts("words", points.words[points.word_starts()])
    segment.append_texts("origins", points.origins)
    return len(points)


def _compress(segment: ColumnWriter, basis: Basis | None) -> Basis:
    """Add the derived columns, fitting the basis to this segment if there is none yet."""
    columns = segment.written()
    vectors, sizes, offsets = columns["vectors"], columns["sizes"], offsets_of(columns["sizes"])
    projection = basis.projection if basis else Projection.fit(vectors)

    chunk_rows = CHUNK_VALUES // vectors.shape[1]
    parts = [slice(start, start + chunk_rows) for start in range(0, len(vectors), chunk_rows)]
    for tier in Tier:
        # Projecting twice costs less than keeping the floats until the step is known.
        step = max(row_step(projection.rows(vectors[part], tier)) for part in parts)
        segment.append(**{f"{tier}_step": np.array([step])})
        for part in parts:
            segment.append(
                **{f"{tier}_codes": encode_rows(projection.rows(vectors[part], tier), step)}
            )
    for start in range(0, len(sizes), chunk_rows):
        means = columns["means"][start : start + chunk_rows]
        segment.append(centroids=projection.rows(means, Tier.FINE))
    columns = segment.written()

    def best(probes: Floats, bounds: Ints, words: Ints) -> Floats:
        codes, panel = columns[f"{Tier.FINE}_codes"], byte_panel(probes, bounds)
        step = np.float32(columns[f"{Tier.FINE}_step"][0])
        return coded_avgmax(codes, offsets[words], offsets[words + 1], panel) * step

    if basis is None:
        probes = vectors[spread(len(vectors), PROBES)] @ projection.axes[Tier.FINE].T
        sample = spread(len(sizes), SLOPE_SAMPLE_WORDS)
        each_probe = np.arange(len(probes) + 1)
        fill = Fill.fit(probes, best(probes, each_probe, sample), columns["centroids"][sample])
        basis = Basis(segment.folder.with_suffix(".basis").name, projection, fill)
        basis.write(segment.folder.parent)

    fill = basis.fill
    mean_best = best(fill.probes, offsets_of([len(fill.probes)]), np.arange(len(sizes)))[:, 0]
    order = np.argsort(columns["ids"])
    segment.append(
        priors=fill.priors(mean_best, columns["centroids"]),
        sorted_ids=columns["ids"][order],
        sorted_words=np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)[order],
    )
    segment.seal()
    return basis
