"""A reader's hold on a collection, which gives way to a writer."""

import os
import threading
import time
import weakref
from contextlib import suppress

from engine.arrays import Floats
from engine.backends.folder.padding import Padding
from engine.backends.folder.seal import Seal
from engine.store.points import Collection, Hits
from index_config.errors import DamageError, IndexBusyError, StoreError
from index_config.layout import LanguageLayout

WATCH_SECONDS, SECONDS_BETWEEN_OWNERS = 0.05, 3


class EdgeReader:
    """Keeps the collection open between lookups, until the language's journal appears.

    An `owned` one keeps it in another process, so that this one's other threads never wait on Edge.
    So does any whose collection has no seal, since damage could make Edge abort.
    """

    def __init__(self, layout: LanguageLayout, dimension: int, owned: bool = False) -> None:
        self._layout, self._dimension, self._owned = layout, dimension, owned
        self._collection: Collection | None = None
        self._lock = threading.Lock()
        self._process, self._next_try = os.getpid(), 0.0

    def search(self, vectors: Floats, limit: int, min_concreteness: float | None) -> Hits:
        """Raises `IndexBusyError` where the caller should scan the pack instead."""
        # Edge hangs if it is queried after a fork.
        if self._process != os.getpid():
            raise IndexBusyError("Another process holds the Qdrant collection.")
        with self._lock:
            if self._layout.journal.exists() or time.monotonic() < self._next_try:
                raise IndexBusyError("Another process holds the Qdrant collection.")
            try:
                return (self._collection or self._open()).search(vectors, limit, min_concreteness)
            except StoreError:
                self._let_go()
                raise
            except IndexBusyError:
                # Starting a process only to be refused is too slow to do for every lookup.
                started = self._owned or not Seal.read(self._layout.collection)
                self._next_try = time.monotonic() + started * SECONDS_BETWEEN_OWNERS
                self._let_go()
                raise

    def close(self) -> None:
        if self._process == os.getpid():
            with self._lock:
                self._let_go()

    def _let_go(self) -> None:
        collection, self._collection = self._collection, None
        if collection:
            with suppress(IndexBusyError, StoreError):
                collection.close()

    def _open(self) -> Collection:
        path, seal = self._layout.collection, Seal.read(self._layout.collection)
        if (broken := seal and seal.broken(path)) or not path.exists():
            if self._layout.journal.exists() or Seal.read(path) != seal:
                raise IndexBusyError("Another process holds the Qdrant collection.")
            if broken:
                raise DamageError(f"Qdrant's file {path / broken} is damaged")
            raise DamageError(f"The Qdrant collection at {path} is missing")
        if not os.access(path, os.W_OK):
            raise IndexBusyError("Qdrant cannot open a collection that it cannot write to.")
        if not Padding.read(path).has_room():
            raise IndexBusyError("The disk is too full for Qdrant to open its collection.")
        if self._owned or seal is None:
            from engine.backends.folder.edge_process import EdgeProcess

            self._collection = EdgeProcess(path, self._dimension, writing=False, suspect=not seal)
        else:
            from engine.backends.folder.edge import EdgeCollection

            self._collection = EdgeCollection(path, self._dimension)
        threading.Thread(target=self._watch, args=[weakref.ref(self)], daemon=True).start()
        return self._collection

    @staticmethod
    def _watch(reference: "weakref.ref[EdgeReader]") -> None:
        while (reader := reference()) and reader._collection:
            if reader._layout.journal.exists():
                reader.close()
                return
            # Holding it while asleep would keep a discarded index open.
            del reader
            time.sleep(WATCH_SECONDS)
