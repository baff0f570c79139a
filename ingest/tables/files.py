"""Finding a data set's tables, and the files that a table names."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from index_config.errors import InputError
from index_config.words import folded, spelling
from ingest.archives import is_picture_name
from ingest.litter import is_litter
from ingest.names import stem

METADATA_NAMES = ("metadata.csv", "metadata.jsonl", "metadata.parquet")
FOLDERS_REMEMBERED = 1024


def tables_in(folder: Path) -> list[Path]:
    """An imagefolder's metadata files, or else the Parquet files of a data set."""
    found = [file for file in files_in(folder) if file.endswith((*METADATA_NAMES, ".parquet"))]
    tables = list(map(Path, found))
    if tables := [each for each in tables if each.name in METADATA_NAMES] or [
        each for each in tables if each.suffix == ".parquet"
    ]:
        return tables
    raise InputError(f"{folder} is a folder with no Parquet file and no {METADATA_NAMES[0]}.")


def files_in(folder: Path) -> Iterator[str]:
    def fail(error: OSError) -> None:
        raise InputError(f"Cannot read the folder {error.filename}: {error.strerror}.")

    for parent, inner, names in os.walk(folder, onerror=fail):
        inner[:] = sorted(name for name in inner if not is_litter(name))
        yield from (f"{parent}{os.sep}{name}" for name in sorted(names) if not is_litter(name))


class Finder:
    """Finds a file whose path was typed on another system, or from memory."""

    def __init__(self) -> None:
        self._names = lru_cache(FOLDERS_REMEMBERED)(_names_in)

    def find(self, folder: Path, written: str) -> list[Path]:
        """The file as it is written; or else those that it may mean, whatever its separators, the
        form of its accents and its case, and with or without its ending."""
        if os.path.lexists(file := folder / written) and not os.path.isdir(file):  # noqa: PTH112
            return [file]
        *inner, name = Path(written.replace("\\", "/")).parts or [""]
        for part in inner:
            same = [] if os.path.lexists(folder / part) else self._closest(folder, part)
            folder /= same[0] if len(same) == 1 else part
        found = [folder / each for each in self._closest(folder, name, is_file=True)]
        return [each for each in found if not each.is_dir()]

    def _closest(self, folder: Path, name: str, is_file: bool = False) -> list[str]:
        kin, bare = self._names(folder).get(folded(stem(name)), []), not is_picture_name(name)
        tests: list[Callable[[str], bool]] = [
            lambda each: spelling(each) == spelling(name),
            lambda each: folded(each) == folded(name),
        ]
        if is_file and bare:
            tests[:0] = (
                lambda each: is_picture_name(each) and stem(each) == spelling(name),
                is_picture_name,
            )
        elif is_file:
            tests.append(lambda each: not _endings(each).isdisjoint(_endings(name)))
        return next(filter(None, (list(filter(test, kin)) for test in tests)), [])


def _endings(name: str) -> set[str]:
    """JPEG has two, and a system that hides them lets people add a second."""
    endings = folded(name)[len(folded(stem(name))) :].split(".")[1:]
    return {each.replace("jpeg", "jpg") for each in endings}


def _names_in(folder: Path) -> dict[str, list[str]]:
    names = defaultdict(list)
    with suppress(OSError, ValueError):
        for entry in sorted(folder.iterdir()):
            names[folded(stem(entry.name))].append(entry.name)
    return names
