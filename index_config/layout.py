"""Where each part of an embedded index lives. docs/index-format.md describes the contents."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from index_config.errors import InputError

DEFAULT_INDEX = "pictolex-index"
INDEX_VARIABLE = "PICTOLEX_INDEX"


class LanguageLayout:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.collection = root / "qdrant"
        self.pack = root / "pack"
        self.journal = root / "journal.jsonl"


class Layout:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.manifest = root / "pictolex.json"
        self.prompts = root / "prompts.npy"
        self.pictures = root / "pictures.sqlite"
        self.write_lock = root / "pictolex.lock"
        self.languages = root / "languages"
        self.trash = root / "trash"

    def language(self, code: str) -> LanguageLayout:
        return LanguageLayout(self.languages / code)

    def language_codes(self) -> list[str]:
        """Languages with a folder, including any whose first ingest has not finished."""
        return sorted(folder.name for folder in self.languages.glob("[a-z]*") if folder.is_dir())

    def unfinished_languages(self) -> list[str]:
        return [code for code in self.language_codes() if self.language(code).journal.exists()]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that becomes `path` if the block succeeds, so readers never see half of it."""
    if path.is_dir() or not path.parent.is_dir():
        fault = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
        raise InputError(f"Cannot write {path}: {fault}.")
    scratch = path.with_name(f".{path.name}.{os.getpid()}.tmp")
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
