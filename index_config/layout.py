"""Where each part of an index, or of a server's cache, lives. See docs/index-format.md."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from index_config.errors import InputError

File = str | os.PathLike[str]

DEFAULT_INDEX = "pictolex-index"
INDEX_VARIABLE = "PICTOLEX_INDEX"


class LanguageLayout:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.collection = root / "qdrant"
        self.pack = root / "pack"
        self.sentences = root / "sentences.sqlite"
        self.journal = root / "journal.jsonl"


class Layout:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.manifest = root / "pictolex.json"
        self.pictures = root / "pictures.sqlite"
        self.items = root / "items.sqlite"
        self.records = root / "records.sqlite"
        self.write_lock = root / "pictolex.lock"
        self.lock_holder = root / ".pictolex.holder"
        self.languages = root / "languages"
        self.trash = root / "trash"
        # Each lookup asks, and joining paths is slow.
        self.language = lru_cache(256)(self._language)

    def _language(self, code: str) -> LanguageLayout:
        return LanguageLayout(self.languages / code)


def enclosing_index(path: Path) -> Path | None:
    """The index or the server's cache that holds this path, even one that has lost its manifest."""
    for layout in map(Layout, path.parents):
        marks = [layout.manifest, layout.write_lock]
        # A cache has no manifest, and is named for its index and a hash of the server's address.
        if re.fullmatch(r"[\w-]+-[0-9a-f]{12}", layout.root.name):
            marks += [layout.languages, layout.items, layout.records]
        if any(map(os.path.lexists, marks)):
            return layout.root
    return None


def check_writable(path: Path) -> None:
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    # Replacing a device or a pipe would destroy it.
    if path.exists() and not path.is_file():
        raise InputError(f"Cannot write {path}: it is not a regular file.")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot write {path}: its folder is read-only.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that becomes `path` if the block succeeds, so readers never see half of it."""
    check_writable(path)
    scratch = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        yield scratch
        sync(scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def sync(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())
