"""Judging a language's two copies, and making a sound collection of all that can be proven."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Halves, Mask, PointIds
from engine.backends.folder.edge_process import EdgeProcess
from engine.backends.folder.seal import Seal
from engine.backends.journal import FileJournal
from engine.backends.language_writer import INTERRUPTED, OUT_OF_DATE, lost_images
from engine.pack.catalogue import CHUNK_VALUES
from engine.pack.pack import open_pack
from engine.pack.remains import Found, Remains
from engine.progress import Progress
from engine.results.index import Finding
from engine.store.pictures import Pictures
from engine.store.points import Points, hash_list
from engine.store.statuses import Items
from index_config.errors import DamageError, StoreError
from index_config.layout import LanguageLayout


@dataclass(frozen=True)
class Witnesses:
    """What the side files know of an image, if they can still tell."""

    pictures: Pictures
    items: Items

    def vector(self, image: bytes) -> Halves | None:
        with suppress(DamageError):
            return self.pictures.vector(image)
        return None

    def was_ingested(self, code: str, word: str, origin: str) -> bool:
        with suppress(DamageError):
            return self.items.find(code, word, origin) is not None
        return False


class Repair:
    """Neither copy is changed before `finish`.

    Afterwards `pack` and `seal` are None unless they can be built on, and the journal has every
    word that the pack must take from the sound collection.
    """

    def __init__(
        self,
        paths: LanguageLayout,
        journal: FileJournal,
        dimension: int,
        witnesses: Witnesses,
        progress: Progress,
        interrupted: bool,
    ) -> None:
        self._paths, self._journal, self._dimension = paths, journal, dimension
        self._witnesses, self._progress, self.interrupted = witnesses, progress, interrupted
        self._code, self._scratch = paths.root.name, paths.collection.with_name("restored")
        self._remains, self.pack = Remains(paths.pack), open_pack(paths.pack)
        if self.pack and not self.pack.is_intact():
            self.pack = None
        self.seal = Seal.read(paths.collection)
        self._broken = self.seal and self.seal.broken(paths.collection, thorough=True)
        self._old: EdgeProcess | None = None
        self._new: EdgeProcess | None = None
        self._fault = self.loss = ""
        self._restored, self._republished = 0, 0

    @property
    def is_rebuilt(self) -> bool:
        return self._new is not None

    def sound_collection(self, misrated: Callable[[Points], set[str]]) -> EdgeProcess:
        for leftover in (self._scratch, self._scratch.with_name("damaged")):
            shutil.rmtree(leftover, ignore_errors=True)
        ids = self._open_old()
        if self._old and self._is_proven() and self._agrees(ids, misrated):
            return self._old
        self._new = EdgeProcess(self._scratch, self._dimension)
        self._merge(self._new, ids, misrated)
        self.seal = None
        return self._new

    def finish(self, remains: bool) -> None:
        """Once the pack has been published, put the sound collection in its place."""
        if remains and (sound := self._new or self._old):
            sound.close()
        self.close()
        path = self._paths.collection
        if remains and self._new:
            if path.exists():
                path.rename(damaged := path.with_name("damaged"))
                shutil.rmtree(damaged)
            self._scratch.rename(path)

    def close(self) -> None:
        for each in filter(None, (self._old, self._new)):
            each.abandon()

    def findings(self) -> list[Finding]:
        if self.loss:
            return [Finding(self._code, self.loss, False)]
        mended = [INTERRUPTED] * self.interrupted
        if self._restored and not self._fault:
            self._fault = f"{self._restored:,} images were gone from Qdrant or damaged there"
            mended.append(f"{self._fault}, and were restored from the pack")
        elif self._fault or self._broken:
            self._fault = self._fault or f"Qdrant's file {self._broken} was damaged"
            mended.append(f"{self._fault}, and was restored from the pack")
        if self.pack is None and (self._remains.sizes or not self.interrupted):
            mended.append("the pack was damaged, and was rebuilt from Qdrant")
        elif self._republished:
            mended.append(f"{self._republished:,} {OUT_OF_DATE}")
        return [Finding(self._code, each, True) for each in mended]

    def _is_proven(self) -> bool:
        return bool(self.seal and self.seal.pristine and not self._broken)

    def _open_old(self) -> PointIds:
        if not self._paths.collection.exists():
            if self._remains.sizes or not self.interrupted:
                self._fault = "the Qdrant collection was missing"
            return np.empty(0, np.uint64)
        if not self._broken:
            # Closing it changes its files.
            Seal.remove(self._paths.collection)
        self._old = EdgeProcess(self._paths.collection, self._dimension, suspect=True)
        try:
            return self._old.ids()
        except StoreError:
            # Files that are as they were sealed are not to blame.
            if self._is_proven():
                raise
            self._give_up("would not open")
            return np.empty(0, np.uint64)

    def _held(self, ids: PointIds) -> Points:
        """Those of these points that are sound in the old collection."""
        if self._old:
            try:
                return self._old.salvage(ids)
            except StoreError:
                if self._is_proven():
                    raise
                self._give_up("could not be read")
        return Points.of([], self._dimension)

    def _give_up(self, how: str) -> None:
        assert self._old
        self._old.abandon()
        self._old, self._fault = None, f"the Qdrant collection {how}"

    def _packed(self, stage: str) -> Iterator[Found]:
        done, total = 0, sum(self._remains.sizes.values())
        for found in self._remains.found(self._witnesses.vector):
            self._progress(stage, done, total)
            done += len(found.points)
            if not found.intact:
                self.pack = None
            kept = ~np.isin(found.points.ids, self._journal.removed_ids())
            yield replace(found, points=found.points[kept])
        self._progress(stage, total, total)

    def _agrees(self, ids: PointIds, misrated: Callable[[Points], set[str]]) -> bool:
        """Whether the old collection has all that the pack proves, and nothing unsound."""
        seen, stale = [np.empty(0, np.uint64)], set()
        for found in self._packed("Checking words"):
            points, held = found.points, self._held(found.points.ids)
            if not points.among(held, "vectors").all():
                return False
            if found.intact:
                stale |= misrated(points)
                stale |= set(points.words[~points.among(held, "ranks", "origins", "concreteness")])
            seen.append(points.ids)
        for some in self._pages(np.setdiff1d(ids, np.concatenate(seen))):
            if len(held := self._held(some)) < len(some):
                return False
            stale |= set(held.words)
        self._note(stale)
        return len(ids) >= sum(self._remains.sizes.values()) - len(self._journal.removed)

    def _merge(
        self, new: EdgeProcess, ids: PointIds, misrated: Callable[[Points], set[str]]
    ) -> None:
        """Checksummed rows of the pack come first, then Qdrant's points that pass their tests."""
        kept: list[PointIds] = [np.empty(0, np.uint64)]
        counts: Counter[str] = Counter()
        stale: set[str] = set()
        for found in self._packed("Restoring Qdrant"):
            points, held = found.points, self._held(found.points.ids)
            confirmed = points.among(held, "vectors")
            self._restored += int((~confirmed).sum())
            if found.intact:
                stale |= misrated(points)
            # A write that was cut short may have given a point another rank or origin.
            doubtful = np.array([word in self._journal.words for word in points.words], bool)
            newer = held[held.among(points[doubtful | (not found.intact)], "vectors")]
            ours = points[~points.among(newer) & (found.intact | _is_plausible(points))]
            new.upsert(points := Points.join([ours, newer]))
            kept.append(points.ids)
            counts.update(points.words)
        unsound = 0
        for some in self._pages(np.setdiff1d(ids, np.concatenate(kept))):
            held = self._held(some)
            unsound += len(some) - len(held)
            new.upsert(points := self._corrected(held[self._belong(held, counts)]))
            kept.append(points.ids)
            stale |= set(points.words)
        self._note(stale)
        self._name_loss(np.sort(np.concatenate(kept)), unsound)

    def _belong(self, points: Points, counts: Counter[str]) -> Mask:
        """Which points that the pack did not give are no deleted ones, brought back by damage."""
        sizes, trusted = self._remains.sizes, bool(self.seal and not self._broken)
        return np.array(
            [
                trusted
                or not sizes
                or word in self._journal.words
                or counts[word] < sizes.get(word, 0)
                or self._witnesses.was_ingested(self._code, word, origin)
                for word, origin in zip(points.words, points.origins, strict=True)
            ],
            bool,
        )

    def _corrected(self, points: Points) -> Points:
        """A vector with no checksum can lose a few values, and keep nearly its length."""
        vectors = points.vectors.copy()
        for row, image in enumerate([] if self.seal else hash_list(points.hashes)):
            known = self._witnesses.vector(image)
            if known is not None and np.count_nonzero(known) > np.count_nonzero(vectors[row]):
                vectors[row] = known
        return replace(points, vectors=vectors)

    def _name_loss(self, kept: PointIds, unsound: int) -> None:
        if not self._remains.sizes:
            if unsound or self._broken or self._fault:
                self.loss = (
                    f"both the pack and Qdrant were damaged, and only the {len(kept):,} images "
                    "that could be proven were kept: ingest the language again"
                )
            return
        accounted = np.union1d(kept, self._journal.removed_ids())
        words, packed = zip(*self._remains.ids(), strict=True)
        absent = ~np.isin(np.concatenate(packed), accounted)
        lost = Counter(np.repeat(np.array(words, object), list(map(len, packed)))[absent])
        # An id that is itself damaged is absent, though Qdrant may have given its image.
        unlisted = np.setdiff1d(kept, np.concatenate(packed))
        for some in self._pages(unlisted) if lost and self._new else ():
            assert self._new
            lost -= Counter(self._new.salvage(some).words)
        if lost:
            self.loss = lost_images(lost, "had no sound copy in the pack or in Qdrant")

    def _note(self, words: set[str]) -> None:
        self._republished = len(words - self._journal.words)
        self._journal.note(words)

    def _pages(self, ids: PointIds) -> Iterator[PointIds]:
        step = CHUNK_VALUES // self._dimension
        return (ids[start : start + step] for start in range(0, len(ids), step))


def _is_plausible(points: Points) -> Mask:
    """Whether a rank and an origin that no checksum proves show no sign of damage."""
    legible = [bool(each) and not {"\0", "\ufffd"} & set(each) for each in points.origins]
    plausible: Mask = np.array(legible, bool) & (points.ranks > 0)
    return plausible
