"""What can be proven of a pack, however damaged."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from engine.arrays import Halves, Ints, PointIds, runs
from engine.pack.catalogue import CHUNK_VALUES
from engine.pack.listing import mean_image
from engine.pack.pack import CURRENT, SPARE, UNREADABLE, decoded_listing
from engine.pack.segment import Segment
from engine.store.points import Points, hash_list, is_unit, texts
from index_config.errors import DamageError
from index_config.schema import point_id

KnownVector = Callable[[bytes], Halves | None]


@dataclass(frozen=True)
class Found:
    """Whole words, if they are `intact`. If not, only each image's word and vector are proven."""

    points: Points
    intact: bool


class Remains:
    """`sizes` has the words that were published, and is empty if not even those can be read."""

    def __init__(self, folder: Path) -> None:
        self._live: list[tuple[Segment, Ints]] = []
        self.sizes: dict[str, int] = {}
        for name in (CURRENT, SPARE):
            with suppress(*UNREADABLE):
                self._live = self._live or list(_live_words(folder, name))
        for segment, words in self._live:
            self.sizes |= {segment.words[word]: int(segment.sizes[word]) for word in words}

    def ids(self) -> Iterator[tuple[str, PointIds]]:
        """Each word's ids as they stand, some of which may be damaged."""
        for segment, words in self._live:
            for word in words.tolist():
                yield segment.words[word], segment.columns.unproven["ids"][segment.rows(word)]

    def found(self, known: KnownVector) -> Iterator[Found]:
        """`known` gives the vector that was stored with a picture's thumbnail."""
        for segment, words in self._live:
            dimension = segment.columns.unproven["vectors"].shape[1]
            for run in runs(segment.sizes[words], CHUNK_VALUES // dimension):
                if intact := _intact(segment, words[run]):
                    yield Found(intact, True)
                else:
                    each = [_salvaged(segment, word, known) for word in words[run].tolist()]
                    for whole in (True, False):
                        if parts := [one.points for one in each if one.intact == whole]:
                            yield Found(Points.join(parts), whole)


def _live_words(folder: Path, name: str) -> Iterator[tuple[Segment, Ints]]:
    contents, first = decoded_listing((folder / name).read_bytes()), 0
    for segment in map(Segment, map(folder.joinpath, contents["segments"])):
        slots = first + np.arange(len(segment.words))
        yield segment, np.setdiff1d(slots, contents["masked"]).astype(np.int64) - first
        first += len(slots)


def _intact(segment: Segment, words: Ints) -> Points | None:
    """Earlier releases could pack damaged vectors, with checksums that match."""
    with suppress(DamageError):
        if is_unit((points := segment.points(words, sys.maxsize)).vectors).all():
            return points
    return None


def _salvaged(segment: Segment, word: int, known: KnownVector) -> Found:
    if intact := _intact(segment, np.array([word])):
        return Found(intact, True)
    stored, rows, spelling = segment.columns.unproven, segment.rows(word), segment.words[word]
    vectors, hashes = stored["vectors"][rows].copy(), stored["hashes"][rows]
    ids = np.array([point_id(spelling, image) for image in hash_list(hashes)], np.uint64)
    # Two columns that agree prove each other, and need no checksum.
    named = (ids == stored["ids"][rows]) | _is_proven(segment, "hashes", word)
    with np.errstate(all="ignore"):
        averaged = np.array_equal(mean_image(vectors), stored["means"][word])
    seen = is_unit(vectors) & (averaged or _is_proven(segment, "vectors", word))
    for row in np.flatnonzero(named & ~seen):
        if (vector := known(hashes[row].tobytes())) is not None:
            vectors[row], seen[row] = vector, True
    ends = np.append(stored["origins_ends"][: rows.start][-1:], stored["origins_ends"][rows])
    bounds = ends.tolist() if rows.start else [0, *ends.tolist()]
    origins = [
        stored["origins"][start:end].tobytes().decode(errors="replace")
        for start, end in pairwise(bounds)
    ]
    words, ratings = texts([spelling] * len(ids)), np.zeros(len(ids))
    points = Points(ids, words, vectors, hashes, stored["ranks"][rows], texts(origins), ratings)
    return Found(points[named & seen], False)


def _is_proven(segment: Segment, column: str, word: int) -> bool:
    try:
        segment.holding(column, word)
    except DamageError:
        return False
    return True
