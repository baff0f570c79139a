"""What readers and writers need of the place where an index lives."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager

from engine.backends.journal import Journal
from engine.backends.language_writer import LanguageWriter
from engine.concreteness import Rater
from engine.pack.catalogue import Catalogue
from engine.progress import Progress
from engine.results.index import Finding
from engine.store.pictures import Pictures
from engine.store.points import Searchable
from engine.store.records import Records
from engine.store.sentences import Sentences
from engine.store.sqlite import Database
from engine.store.statuses import Items
from index_config.documents import Documents
from index_config.layout import Layout
from index_config.manifest import Manifest, read_manifest
from index_config.shard import Shard


class Backend(ABC):
    """`layout` holds the files on this machine. `statistics` are where calibrations are kept."""

    place: str
    layout: Layout
    documents: Documents
    statistics: Sequence[Documents]
    records: Records
    pictures: Pictures
    items: Items
    may_be_unreachable = False

    def manifest(self) -> Manifest:
        return read_manifest(self.documents, self.place)

    @abstractmethod
    def language_codes(self) -> list[str]:
        """Including any whose first ingest has not finished."""

    @abstractmethod
    def is_unfinished(self, code: str) -> bool:
        """Whether a write to the language is running or was interrupted."""

    @abstractmethod
    def catalogue(self, code: str, held: Catalogue | None = None) -> Catalogue | None:
        """What was last published, which is `held` if that is still current."""

    @abstractmethod
    def pack(self, code: str, catalogue: Catalogue, progress: Progress) -> Catalogue:
        """The same words, with their images at hand."""

    @abstractmethod
    def searchable(self, code: str, dimension: int) -> Searchable: ...

    @abstractmethod
    def write_lock(self) -> AbstractContextManager[object]: ...

    @abstractmethod
    def journal(self, code: str) -> Journal: ...

    @abstractmethod
    def language_writer(
        self, code: str, dimension: int, rater: Rater, progress: Progress, shard: Shard
    ) -> LanguageWriter: ...

    def has_lost_its_pack(self, code: str) -> bool:
        """For a language with no catalogue: whether a writer could make one again."""
        return False

    def databases(self) -> list[Database]:
        """The SQLite files on this machine whose rows have no other copy."""
        languages = map(self.layout.language, self.language_codes())
        return [self.items, *(Sentences(paths.sentences) for paths in languages)]

    @abstractmethod
    def prepare_check(self) -> list[Finding]:
        """Put right what would keep a writer out, and what no language's writer would see."""

    def close(self) -> None:
        for store in (self.records, self.pictures, self.items):
            store.close()
