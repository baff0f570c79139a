"""CNN packages: `<name>-features/<id>.pkl`, named by a path index that may come before or after."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

import numpy as np

from index_config.schema import MAX_DIMENSION
from ingest.archives import SEPARATORS, ArchiveError, Member
from ingest.mmid.pickles import MOST_PICKLE_BYTES, RefusedPickleError, load_matrix
from ingest.mmid.scratch import Scratch
from ingest.record import Embedded, Record, Unusable

FEATURES_MODEL = "mmid-alexnet-fc7"
INDEX_ENDING, MOST_INDEX_BYTES = "_path_index.tsv", 64 << 20


def is_feature_file(member: Member) -> bool:
    return member.path.name.endswith((".pkl", INDEX_ENDING))


class Features:
    """A package holds English beside its own language. Only one of the two is read."""

    def __init__(self, english: bool, wanted: Callable[[str], bool]) -> None:
        self._english, self._wanted = english, wanted
        self._words: dict[str, str] = {}

    def read_index(self, name: str, data: bytes) -> None:
        if name.lower().startswith("english") == self._english:
            for line in data.decode("utf-8-sig", errors="replace").split("\n"):
                word, _, path = line.rstrip("\r").rpartition("\t")
                self._words[_key(path)] = word

    def records(self, members: Iterable[Member]) -> Iterator[Record]:
        with closing(Scratch()) as early:
            broken = None
            try:
                for member in filter(is_feature_file, members):
                    yield from self._take(member, early)
            except ArchiveError as error:
                broken = error
            for origin, data in early.items():
                yield from self._matrix(origin, data)
        if broken:
            raise broken

    def _take(self, member: Member, early: Scratch) -> Iterator[Record]:
        folder = next(
            (part for part in reversed(member.path.parts) if "features" in part.lower()), ""
        )
        if member.unsafe:
            yield Record("", member.origin, Unusable("unsafe path in archive"))
        elif member.path.name.endswith(INDEX_ENDING):
            self.read_index(member.path.name, member.read(MOST_INDEX_BYTES) or b"")
        elif folder.lower().startswith("english") == self._english:
            word = self._words.get(_key(member.origin))
            if word is not None and not self._wanted(word):
                return
            if (data := member.read(MOST_PICKLE_BYTES)) is None:
                yield Record(word or "", member.origin, Unusable("pickle too large", obscures=True))
            elif word is None:
                early.put(member.origin, data)
            else:
                yield from self._matrix(member.origin, data)

    def _matrix(self, origin: str, data: bytes) -> Iterator[Record]:
        if (word := self._words.get(_key(origin))) is None:
            yield Record("", origin, Unusable("not in the path index", obscures=True))
            return
        if not self._wanted(word):
            return
        try:
            with np.errstate(over="ignore"):
                matrix = load_matrix(data).astype(np.float32)
            if matrix.shape[1] > MAX_DIMENSION:
                raise RefusedPickleError("matrix too large")
        except RefusedPickleError as error:
            yield Record(word, origin, Unusable(str(error), obscures=True))
            return
        for rank, row in enumerate(matrix, start=1):
            content: Embedded | Unusable = Unusable("vector is zero or not finite")
            if row.any() and np.isfinite(row).all():
                content = Embedded.of(row)
            yield Record(word, f"{origin}#{rank}", content, rank)


def _key(path: str) -> str:
    """A word's id, with its section if it is English: ids repeat from one section to the next."""
    *folders, name = SEPARATORS.split(path.strip().lower().removesuffix(".pkl"))
    return (
        f"{folders[-1]}/{name}" if folders and re.fullmatch(r"english-\d+", folders[-1]) else name
    )
