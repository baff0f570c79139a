"""A folder or a zip with one subfolder of images for each word."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from engine.api.arguments import with_checked_options
from engine.files.rows import DEFAULT_ENCODING
from index_config.errors import InputError
from index_config.layout import File, Layout
from index_config.schema import file_origin
from index_config.words import spelling
from ingest.archives import ARCHIVE_ENDINGS, is_picture_name
from ingest.identity import Identity
from ingest.litter import is_litter
from ingest.names import UNNAMED, stem, words_of_files
from ingest.options import Options
from ingest.pipeline import Source
from ingest.record import Record, Unusable
from ingest.run import Run
from ingest.tables.files import METADATA_NAMES
from ingest.zips import Zipped, open_zip

Entry = Path | Zipped
Found = tuple[str, Entry, Unusable | None]
"""A word, and one of its files or what is wrong with the entry."""

_SPLIT = re.compile(
    r"(train(ing)?|val(id(ation)?)?|dev|test(ing)?|eval(uation)?)([-_ .]?(set|data|\d+))?",
    re.IGNORECASE,
)


@with_checked_options
class Folder(Source):
    """`path/<word>/<images>`. Images may lie deeper, and are ranked by name: 9 before 10.

    Or the files are named for their words, as in `path/cù.jpg` and `path/cù (2).jpg`.

    The words may also lie in a data set's splits, as in `path/train/<word>/<images>`. `path` may be
    a zip file, whose names are in `encoding` unless they say otherwise.
    """

    def __init__(
        self, path: File, options: Options | None = None, *, encoding: str = DEFAULT_ENCODING
    ) -> None:
        self._path, self._encoding, self.options = Path(path), encoding, options or Options()
        self.identity = Identity.of("folder", self._path)

    def __str__(self) -> str:
        return str(self._path)

    def survey(self, run: Run, model: str) -> int | None:
        with self._open() as root:
            return sum(word in run.shard for word, _, _ in self._found(root))

    def records(self, run: Run) -> Iterator[Record]:
        with self._open() as root:
            for word, entry, fault in self._found(root):
                if isinstance(entry, Path):
                    yield Record(word, file_origin(entry), fault or entry)
                elif fault or word in run.shard:
                    yield Record(word, entry.origin, fault or entry.read())

    def must_have_given(self, word: str, origin: str) -> bool:
        inside = self.identity.roots[0]
        folder = origin.removeprefix(inside).partition(os.sep)[0]
        return origin.startswith(inside) and spelling(folder) == word

    def _open(self) -> AbstractContextManager[Entry]:
        if not self._path.is_file():
            return nullcontext(self._path)
        if self._path.name.endswith(ARCHIVE_ENDINGS):
            raise InputError(
                f"{self} is a tar file. Unpack it, or if img2dataset wrote it, ingest it as a "
                "webdataset."
            )
        return open_zip(self._path, self._encoding)

    def _found(self, root: Entry) -> Iterator[Found]:
        try:
            entries = _word_level(root)
        except OSError as error:
            place = error.filename or self
            raise InputError(f"Cannot read the folder {place}: {error.strerror}.") from None
        named = words_of_files(each.name for each in entries if _is_picture(each))
        # A few pictures among the words' folders are strays.
        named = named if len(named) > sum(each.is_dir() for each in entries) else {}
        # Without its ending, so that "cù.jpg" comes before "cù (2).jpg".
        for entry in sorted(entries, key=_order_of_stems) if named else entries:
            if entry.is_dir():
                yield from _images(entry.name, entry)
            elif entry.name in named:
                yield from ((word, entry, None) for word in named[entry.name])
                if not named[entry.name]:
                    yield "", entry, Unusable(UNNAMED)
            elif isinstance(entry, Path) and not entry.exists():
                # It may be a word's folder on a drive that is not mounted.
                yield entry.name, entry, Unusable("broken link", obscures=True)
            else:
                yield "", entry, Unusable("not an image" if named else "not in a word's folder")


def _word_level(root: Entry) -> list[Entry]:
    """The entries among which the words' folders are."""
    entries = [entry for entry in _visible(root) if not _is_index(entry)]
    folders = [entry for entry in entries if entry.is_dir()]
    loose = [entry for entry in entries if not entry.is_dir()]
    if folders and all(_SPLIT.fullmatch(folder.name) for folder in folders):
        splits = list(map(_visible, folders))
        if any(map(_holds_only_folders, splits)):
            return [*loose, *(entry for split in splits for entry in split)]
        if any(entry.name in METADATA_NAMES for split in (loose, *splits) for entry in split):
            raise InputError(
                f'"{folders[0].name}" is a split of a data set whose words are in its metadata '
                "file. Ingest the data set's folder as a table."
            )
    # Zipping a folder puts that folder at the top.
    wrapped = isinstance(root, Zipped) and not root.name and len(folders) == 1
    inner = _visible(folders[0]) if wrapped else []
    if _holds_only_folders(inner, but_strays=True) or _is_flat(inner):
        return [*loose, *_word_level(folders[0])]
    return entries


def _holds_only_folders(entries: Sequence[Entry], but_strays: bool = False) -> bool:
    """Files that are no pictures do not count. Strays are pictures that the folders outnumber."""
    folders = sum(entry.is_dir() for entry in entries)
    pictures = sum(map(_is_picture, entries))
    return folders > pictures if but_strays else folders > 0 and not pictures


def _is_picture(entry: Entry) -> bool:
    return is_picture_name(entry.name) and not entry.is_dir()


def _is_flat(entries: Sequence[Entry]) -> bool:
    """Whether the files are named for several words, unlike those in one word's folder."""
    named = words_of_files(each.name for each in entries if _is_picture(each))
    return len({word for own in named.values() for word in own if not word.isdecimal()}) > 1


def _is_index(entry: Entry) -> bool:
    # Unlike `Path.exists`, this does not fail in a folder that may not be entered.
    marks = (Layout(entry).write_lock, Layout(entry).manifest) if isinstance(entry, Path) else ()
    return any(map(os.path.exists, marks))


def _images(word: str, folder: Entry) -> Iterator[Found]:
    try:
        # A linked folder could lead in a circle.
        entries = [(each, each.is_dir() and not each.is_symlink()) for each in _visible(folder)]
    except OSError:
        yield word, folder, Unusable("unreadable folder", incomplete=True)
        return
    if not entries:
        yield word, folder, Unusable("empty folder")
    for entry, is_folder in entries:
        if is_folder:
            yield from _images(word, entry)
        else:
            yield word, entry, None


def _visible(folder: Entry) -> list[Entry]:
    entries = (entry for entry in folder.iterdir() if not is_litter(entry.name))
    return sorted(entries, key=_natural_order)


def _natural_order(entry: Entry) -> tuple[str, str]:
    return _padded(spelling(entry.name)), entry.name


def _order_of_stems(entry: Entry) -> tuple[str, str]:
    return _padded(stem(entry.name)), entry.name


def _padded(name: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name)
