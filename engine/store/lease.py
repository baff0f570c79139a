"""A reader's hold on a collection, which gives way to a writer."""

import os
import threading
import time
import weakref

from engine.arrays import Floats
from engine.store.base import Collection, Hits
from index_config.errors import IndexBusyError
from index_config.layout import LanguageLayout

WATCH_SECONDS = 0.05


class Lease:
    """Keeps the collection open between lookups, until the language's journal appears."""

    def __init__(self, layout: LanguageLayout, dimension: int) -> None:
        self._layout, self._dimension = layout, dimension
        self._collection: Collection | None = None
        self._lock = threading.Lock()
        self._process = os.getpid()

    def search(self, vectors: Floats, limit: int, min_concreteness: float | None) -> Hits:
        """Raises `IndexBusyError` where the caller should scan the pack instead."""
        # Edge hangs if it is queried after a fork.
        if self._process != os.getpid() or self._layout.journal.exists():
            raise IndexBusyError("Another process holds the Qdrant collection.")
        with self._lock:
            collection = self._collection or self._open()
            return collection.search(vectors, limit, min_concreteness)

    def release(self) -> None:
        if self._process != os.getpid():
            return
        with self._lock:
            collection, self._collection = self._collection, None
            if collection:
                collection.close()

    def _open(self) -> Collection:
        from engine.store.edge import EdgeCollection

        if not os.access(self._layout.collection, os.W_OK):
            raise IndexBusyError("Qdrant cannot open a collection that it cannot write to.")
        self._collection = EdgeCollection(self._layout.collection, self._dimension)
        threading.Thread(target=self._watch, args=[weakref.ref(self)], daemon=True).start()
        return self._collection

    @staticmethod
    def _watch(reference: "weakref.ref[Lease]") -> None:
        while (lease := reference()) and lease._collection:
            if lease._layout.journal.exists():
                lease.release()
                return
            # Holding it while asleep would keep a discarded index open.
            del lease
            time.sleep(WATCH_SECONDS)
