"""What an index was fed, which no output may replace."""

import os
from contextlib import closing
from pathlib import Path

from engine.backends.base import Backend
from engine.store.ledger import source_paths
from engine.store.pictures import FilePictures
from engine.store.statuses import Items
from engine.write.word_lists import listed_languages, read_own
from index_config.errors import PictolexError
from index_config.outputs import Guard, same_file
from index_config.schema import content_hash, file_origin

LARGEST_HASHED_BYTES = 1 << 26


class Ingested(Guard):
    """Its tables, archives and pictures, and its own files under any other name."""

    def __init__(self, backend: Backend) -> None:
        self._records, self._layout = backend.records, backend.layout
        self._documents, self._is_remote = backend.documents, backend.may_be_unreachable
        self._users: list[None] = []
        super().__init__()

    def __enter__(self) -> None:
        self._users.append(None)

    def __exit__(self, *_: object) -> None:
        self._users.pop()

    def sources(self) -> list[Path]:
        try:
            lists = (read_own(self._documents, code) for code in listed_languages(self._documents))
            files = [file for own in lists if own for file in own.files if Path(file).is_absolute()]
            return list(map(Path, [*source_paths(self._records), *files]))
        except PictolexError:
            # An index that cannot be read must not stop the writing of another's results.
            return []

    def role_of(self, file: Path) -> str | None:
        has_other_names = file.stat().st_nlink > 1
        if has_other_names and any(same_file(file, own) for own in self._layout.root.rglob("*")):
            return f"a file of the index at {self._layout.root}"
        if any(same_file(file, source) for source in self._guarded()) or self._is_picture(file):
            return f"a file that was ingested into the index at {self._layout.root}"
        return None

    def feeds_on(self, folder: Path) -> bool:
        real = Path(os.path.realpath(folder))
        return any(
            same_file(each, source) for source in self._guarded() for each in (real, *real.parents)
        )

    def _guarded(self) -> list[Path]:
        """A server is asked only inside a `with`: an index that was left behind may have none."""
        return [] if self._is_remote and not self._users else self.sources()

    def _is_picture(self, file: Path) -> bool:
        with closing(Items(self._layout.items)) as items:
            if any(items.hash_of(file_origin(name)) for name in (file, file.resolve())):
                return True
        # Its content gives away a picture that was ingested under another name.
        if file.stat().st_size > LARGEST_HASHED_BYTES or not os.access(file, os.R_OK):
            return False
        with closing(FilePictures(self._layout.pictures)) as pictures:
            return pictures.vector(content_hash(file.read_bytes())) is not None
