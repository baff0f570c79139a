"""Publishing a language in a folder: the next generation of its pack."""

import shutil

from engine.backends.folder.edge_process import EdgeProcess
from engine.backends.journal import FileJournal
from engine.backends.language_writer import LanguageWriter
from engine.concreteness import Rater
from engine.pack.pack import open_pack
from engine.pack.publish import publish
from engine.progress import Progress
from index_config.errors import IndexFormatError
from index_config.layout import Layout


class FolderLanguageWriter(LanguageWriter):
    collection: EdgeProcess

    def __init__(
        self, layout: Layout, language: str, dimension: int, rater: Rater, progress: Progress
    ) -> None:
        paths, self._trash = layout.language(language), layout.trash
        if paths.pack.exists() and not paths.collection.exists():
            # Writing would replace the pack's words by those of a new, empty collection.
            raise IndexFormatError(
                f"The Qdrant collection of {language} is missing. `engine check` restores it."
            )
        shutil.rmtree(self._trash, ignore_errors=True)
        paths.root.mkdir(parents=True, exist_ok=True)
        self._interrupted = paths.journal.exists()
        journal = FileJournal(paths.journal)
        super().__init__(paths, journal, EdgeProcess(paths.collection, dimension), rater, progress)

    def _commit(self) -> None:
        remains = not self._dropped and self._publish()
        if remains and (self.journal.words or self._interrupted):
            self._progress("Building the Qdrant index", 0, None)
            self.collection.build_index()
            self._progress("Building the Qdrant index", 1, 1)
        self.collection.close()
        if remains:
            self.journal.clear()
        else:
            # One rename, so the language is never half there.
            self._paths.root.rename(self._trash)
            shutil.rmtree(self._trash, ignore_errors=True)

    def _abandon(self) -> None:
        self.collection.abandon()

    def _publish(self) -> bool:
        old = None if self._distrusted else open_pack(self._paths.pack)
        changed = sorted(self.journal.words if old else self.collection.words())
        if old and not changed:
            return True
        return publish(self._paths.pack, old, changed, self._read_back(changed))
