"""Where a user's file may be written. Every writer of one goes through `writing`."""

import os
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from weakref import WeakSet

from index_config.errors import InputError
from index_config.layout import File, enclosing_index, replacing

# Any other ending, such as that of dict.fr, says nothing of what a file holds.
_FORMAT_ENDINGS = frozenset(
    f".{ending}"
    for kind in (
        "txt tsv csv json jsonl ndjson xml yaml yml toml md rst tex html htm xhtml",
        "muse lift anki apkg pdf eps doc docx odt rtf epub xls xlsx xlsm ods pptx",
        "parquet arrow feather npy npz pkl pickle h5 hdf5 safetensors vec bin sqlite db",
        "svg png jpg jpeg gif webp tif tiff bmp heic heif avif",
        "zip tar tgz gz bz2 xz zst 7z",
    )
    for ending in kind.split()
)


class Guard(ABC):
    """While one exists, nothing in this process writes over the files that it holds."""

    def __init__(self) -> None:
        with _listing:
            _guards.add(self)

    @abstractmethod
    def role_of(self, file: Path) -> str | None:
        """What this existing file is, if it must be kept."""

    def feeds_on(self, folder: Path) -> bool:
        """Whether pictures that were put in this folder would be ingested."""
        return False


_guards: WeakSet[Guard] = WeakSet()
_listing = Lock()


class Inputs(Guard):
    """Files that are kept for the length of a `with` block."""

    def __init__(self, files: Iterable[File]) -> None:
        self._files = list(files)
        super().__init__()

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        with _listing:
            _guards.discard(self)

    def role_of(self, file: Path) -> str | None:
        return _input_role(file, self._files)


def check_ending(path: File, *endings: str) -> None:
    """Refuse a name that promises another format than those of `endings`."""
    ending = Path(path).suffix.lower()
    if ending in _FORMAT_ENDINGS and ending not in endings:
        raise InputError(
            f"Cannot write {os.fspath(path)}: it would not be a {ending} file. "
            f"End its name with {endings[0]}."
        )


def check_outputs(paths: Iterable[File], inputs: Collection[File] = ()) -> None:
    """For a run that writes several files, before it does any work."""
    earlier: list[Path] = []
    for path in paths:
        file = check_output(path, inputs)
        if any(_caseless(file) == _caseless(each) or same_file(file, each) for each in earlier):
            raise InputError(f"Cannot write {os.fspath(path)} twice: give each output a name.")
        earlier.append(file)


def check_output(path: File, inputs: Collection[File] = ()) -> Path:
    """The file that `path` means, unless writing it would fail or do harm. It changes nothing."""
    file = _located(path)
    if not file.exists():
        cause = _place_fault(path)
    elif not file.is_file() or os.fspath(path).endswith(("/", os.sep)):
        # Replacing a device or a pipe would destroy it.
        cause = "it is not a regular file"
    else:
        cause = _place_fault(path) or _keeper(file, inputs)
    if cause:
        raise InputError(f"Cannot write {os.fspath(path)}: {cause}.")
    return file


def check_picture_folder(folder: Path) -> None:
    if os.path.lexists(folder) and not folder.is_dir():
        cause: str | None = "it is not a folder"
    elif any(each.feeds_on(folder) for each in _standing()):
        cause = "the index's own pictures are ingested from there"
    else:
        cause = _place_fault(folder / "picture")
    if cause:
        raise InputError(f"Cannot put the pictures in {folder}: {cause}. Write to another folder.")


@contextmanager
def writing(path: File, inputs: Collection[File] = ()) -> Iterator[Path]:
    """A scratch file that becomes `path` if the block succeeds. Missing folders are made."""
    file = check_output(path, inputs)
    file.parent.mkdir(parents=True, exist_ok=True)
    with replacing(file) as scratch:
        yield scratch


def same_file(first: File, second: File) -> bool:
    try:
        return Path(first).samefile(second)
    except (OSError, ValueError):
        return False


def _located(path: File) -> Path:
    """A link at the very end is replaced, and not followed."""
    given = _expanded(path)
    return Path(os.path.realpath(given.parent), given.name)


def _place_fault(path: File) -> str | None:
    file = _located(path)
    if os.fspath(path).endswith(("/", os.sep)) or file.name == "..":
        return "it names a folder"
    # An index may keep a part of itself behind a link, so the name as written counts too.
    written = Path(os.path.normpath(_expanded(path).absolute()))
    for spelling in (file, Path(os.path.realpath(file)), written):
        if index := enclosing_index(spelling):
            return f"it lies inside the index at {index}, so name a place outside"
    folder = next(filter(os.path.lexists, file.parents))
    if not folder.is_dir():
        return f"{folder} is no folder"
    return None if os.access(folder, os.W_OK) else f"the folder {folder} is read-only"


def _keeper(file: Path, inputs: Collection[File]) -> str | None:
    roles = (each.role_of(file) for each in _standing())
    role = _input_role(file, inputs) or next(filter(None, roles), None)
    return role and f"it is {role}, so give the output another name"


def _input_role(file: Path, inputs: Iterable[File]) -> str | None:
    spellings = (spelling for each in inputs for spelling in (each, _expanded(each)))
    return "an input" if any(same_file(file, each) for each in spellings) else None


def _standing() -> list[Guard]:
    with _listing:
        return list(_guards)


def _expanded(path: File) -> Path:
    # Unlike pathlib's, this leaves alone a name such as "~draft.tsv".
    return Path(os.path.expanduser(path))  # noqa: PTH111


def _caseless(file: Path) -> str:
    """Files that do not exist yet may turn out to be one, as they would on a Mac."""
    return unicodedata.normalize("NFC", os.path.realpath(file)).casefold()
