"""Publishing a language in a folder: the next generation of its pack."""

import shutil
from collections.abc import Collection, Sequence
from contextlib import closing

import numpy as np

from engine.arrays import Mask, PointIds
from engine.backends.folder.edge_process import EdgeProcess
from engine.backends.folder.repair import Repair, Witnesses
from engine.backends.folder.seal import Seal
from engine.backends.journal import FileJournal
from engine.backends.language_writer import LanguageWriter
from engine.concreteness import Rater
from engine.pack.pack import Pack, open_pack
from engine.pack.publish import compact, publish, tidy, was_published
from engine.progress import Progress
from engine.results.index import Finding
from engine.store.points import Points
from index_config.errors import DamageError
from index_config.layout import Layout
from index_config.receipts import Receipts


def receipt_name(layout: Layout, code: str) -> str:
    return f"{layout.languages.name}/{code}"


def has_lost_its_pack(layout: Layout, code: str) -> bool:
    """For a language whose pack does not open: whether it ever had one."""
    paths = layout.language(code)
    if was_published(paths.pack):
        return True
    receipt = Receipts(layout.root).read(receipt_name(layout, code))
    return (paths.collection.exists() or receipt is not None) and not paths.journal.exists()


class FolderLanguageWriter(LanguageWriter):
    collection: EdgeProcess
    journal: FileJournal

    def __init__(
        self,
        layout: Layout,
        code: str,
        dimension: int,
        rater: Rater,
        progress: Progress,
        witnesses: Witnesses,
    ) -> None:
        super().__init__(layout.language(code), rater, progress)
        self._layout, self._dimension, self._witnesses = layout, dimension, witnesses
        self._old: Pack | None = None
        self._seal: Seal | None = None
        self._added: list[PointIds] = []
        self._interrupted = self._is_new = False

    def add(self, points: Points) -> None:
        super().add(points)
        self._added.append(points.ids)

    def delete(self, pairs: Collection[tuple[str, bytes]]) -> None:
        self.journal.note_removed(pairs)
        super().delete(pairs)

    def check(self) -> list[Finding]:
        return self._repair(lossless=False)

    def _open(self) -> None:
        paths = self._paths
        self._old = open_pack(paths.pack)
        if self._old is None and has_lost_its_pack(self._layout, self._code):
            self._repair(lossless=True)
            self._old = open_pack(paths.pack)
        self._is_new, self._seal = not paths.collection.exists(), Seal.read(paths.collection)
        if self._old and self._is_new:
            raise DamageError(f"The Qdrant collection of {self._code} is missing")
        if self._seal and (name := self._seal.broken(paths.collection)):
            raise DamageError(f"Qdrant's file {paths.collection / name} is damaged")
        self._begin()
        Seal.remove(paths.collection)
        suspect = not (self._seal or self._is_new)
        self.collection = EdgeProcess(paths.collection, self._dimension, suspect=suspect)

    def _begin(self) -> None:
        shutil.rmtree(self._layout.trash, ignore_errors=True)
        self._paths.root.mkdir(parents=True, exist_ok=True)
        self._interrupted = self._paths.journal.exists()
        # Readers let go of the collection once there is a journal.
        self.journal = FileJournal(self._paths.journal)

    def _commit(self) -> None:
        remains = not self._dropped and self._publish()
        if remains and (self.journal.words or self._interrupted):
            self._build_index()
        self.collection.close()
        pristine = self._is_new or bool(self._seal and self._seal.pristine)
        self._end(remains, pristine and not self.journal.removed)

    def _abandon(self) -> None:
        self.collection.abandon()

    def _publish(self) -> bool:
        old, folder = self._old, self._paths.pack
        changed = sorted(self.journal.words if old else self.collection.words())
        added = np.concatenate([np.empty(0, np.uint64), *self._added])
        self._added = [np.unique(added)]
        # A collection that has lost its write-ahead log takes new writes for old ones.
        if not (self._seal or self._is_new):
            kept = np.setdiff1d(added, self.journal.removed_ids())
            if not self.collection.has(kept).all():
                raise self._disagreement()
        fresh = self._read_back(changed)
        if (changed or not old) and not publish(folder, old, changed, fresh):
            if self.collection.count() and not self.journal.removed:
                raise self._disagreement()
            return False
        if (pack := open_pack(folder)) is None or pack.images != self.collection.count():
            raise self._disagreement()
        pack.add_block_checksums()
        return True

    def _vouch_for(self, words: Sequence[str], stored: Points) -> None:
        """What was published of these words must have come back, unless it was taken out."""
        if (old := self._old) is None:
            return
        slots = np.array(sorted(old.slots[word] for word in words if word in old.slots), np.int64)
        for packed in old.points(slots):
            expected = packed[~_is_in(packed.ids, self.journal.removed_ids())]
            # Only adding a point again gives it another rank or origin.
            relabelled = _is_in(expected.ids, self._added[0]) | self._interrupted
            alike = expected.among(stored, "vectors", "ranks", "origins")
            if not (alike | (relabelled & expected.among(stored, "vectors"))).all():
                raise self._disagreement()

    def _disagreement(self) -> DamageError:
        return DamageError(f"The Qdrant collection of {self._code} disagrees with its pack")

    def _repair(self, lossless: bool) -> list[Finding]:
        """If `lossless`, nothing is touched unless every image can be kept."""
        paths = self._paths
        self._begin()
        arguments = paths, self.journal, self._dimension, self._witnesses, self._progress
        with closing(Repair(*arguments, self._interrupted)) as repair:
            self.collection = repair.sound_collection(self.misrated)
            if lossless and repair.loss:
                if not self._interrupted:
                    self.journal.clear()
                raise DamageError(f"Both the pack and the Qdrant collection of {self._code} fail")
            self._old, self._seal, self._is_new = repair.pack, repair.seal, repair.is_rebuilt
            self._interrupted = True
            remains = self._publish()
            if remains and (repair.is_rebuilt or self.journal.words or repair.interrupted):
                self._build_index()
            repair.finish(remains)
        # Only a collection that is not pristine can have had images removed.
        if (
            repair.is_rebuilt
            and remains
            and (pack := open_pack(paths.pack))
            and not pack.live.all()
        ):
            compact(paths.pack, pack)
        tidy(paths.pack)
        self._end(remains, pristine=True)
        return repair.findings()

    def _build_index(self) -> None:
        self._progress("Building the Qdrant index", 0, None)
        self.collection.build_index()
        self._progress("Building the Qdrant index", 1, 1)

    def _end(self, remains: bool, pristine: bool) -> None:
        paths, receipts = self._paths, Receipts(self._layout.root)
        receipt = receipt_name(self._layout, self._code)
        if remains:
            Seal.of(paths.collection, pristine, self._seal).write(paths.collection)
            receipts.issue(receipt)
            self.journal.clear()
        else:
            receipts.revoke(receipt)
            # One rename, so the language is never half there.
            paths.root.rename(self._layout.trash)
            shutil.rmtree(self._layout.trash, ignore_errors=True)


def _is_in(ids: PointIds, ordered: PointIds) -> Mask:
    found: Mask = np.searchsorted(ordered, ids) < np.searchsorted(ordered, ids, "right")
    return found
