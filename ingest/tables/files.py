"""Finding a data set's tables, and the files that a table names."""

import os
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from index_config.errors import InputError
from ingest.litter import is_litter

METADATA_NAMES = ("metadata.csv", "metadata.jsonl", "metadata.parquet")
FOLDERS_REMEMBERED = 1024


def tables_in(folder: Path) -> list[Path]:
    """An imagefolder's metadata files, or else the Parquet files of a data set."""
    found = [file for file in _files(folder) if file.endswith((*METADATA_NAMES, ".parquet"))]
    tables = list(map(Path, found))
    if tables := [each for each in tables if each.name in METADATA_NAMES] or [
        each for each in tables if each.suffix == ".parquet"
    ]:
        return tables
    raise InputError(f"{folder} is a folder with no Parquet file and no {METADATA_NAMES[0]}.")


def _files(folder: Path) -> Iterator[str]:
    def fail(error: OSError) -> None:
        raise InputError(f"Cannot read the folder {error.filename}: {error.strerror}.")

    for parent, inner, names in os.walk(folder, onerror=fail):
        inner[:] = sorted(name for name in inner if not is_litter(name))
        yield from (f"{parent}{os.sep}{name}" for name in sorted(names) if not is_litter(name))


class Finder:
    """Finds a file whose path was typed on another system, with its separator or its accents."""

    def __init__(self) -> None:
        self._names = lru_cache(FOLDERS_REMEMBERED)(_names_in)

    def find(self, folder: Path, written: str) -> Path:
        file = folder / written
        if (written.isascii() and "\\" not in written) or os.path.lexists(file):
            return file
        found = folder
        for part in Path(written.replace("\\", "/")).parts:
            exact = os.path.lexists(found / part)
            found /= part if exact else self._names(found).get(_composed(part), part)
        return found


def _names_in(folder: Path) -> dict[str, str]:
    with suppress(OSError, ValueError):
        return {_composed(entry.name): entry.name for entry in folder.iterdir()}
    return {}


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)
