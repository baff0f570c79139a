"""The pictures that a table's cell names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from index_config.errors import InputError
from index_config.place import is_url
from index_config.schema import file_origin
from index_config.words import folded
from ingest.archives import is_picture_name, origin_of
from ingest.names import stem, words_of_files
from ingest.record import Record, Unusable, Url
from ingest.tables.files import Finder, files_in
from ingest.tables.rows import credit_of, page_of

_USUAL_FOLDERS = {"photos", "photographs", "pictures", "pics", "images", "fotos"}
_ADDRESSES = re.compile(r"[\s;,|]*[\s;|]\s*(?=https?://)|,(?=https?://)(?<!=,)", re.IGNORECASE)
_WIDEST_FIRST = (
    r"[\r\n]",
    r"[;|；]",
    r"[,，]",
    r"(?i)(?<=\.(?:jpg|png|gif))\s+|(?<=\.(?:jpeg|heic|webp))\s+",
)


class Photos:
    """Paths are from the `folder` of photographs, if there is one, or else from the table's.

    A name that is not there as it is typed may be in another case, or lack its ending. It is also
    sought throughout `folder`, which by default is any beside the table with a name like "Photos".
    """

    def __init__(self, table: Path, folder: Path | None) -> None:
        if folder and not folder.is_dir():
            raise InputError(f"`photos` must be a folder, and {folder} is not one.")
        self._table, self._folder, self._finder = table, folder, Finder()
        self._bases = [*([folder] if folder else []), table.parent]

    def records(self, word: str, cell: str, details: Mapping[str, str]) -> Iterator[Record]:
        page, credit = page_of(details), credit_of(details)
        for name in self._names(cell):
            content: Path | Url | Unusable
            if is_url(name):
                origin, content = origin_of(name), Url(name, trusted=True)
            elif len(found := self._find(name)) == 1:
                origin, content = file_origin(found[0]), found[0]
            else:
                content = missing = self._bases[0] / name
                origin = file_origin(missing)
                if found:
                    content = Unusable("several files have that name", obscures=True)
            yield Record(word, origin, content, page=page, credit=credit)

    def named_for(self, word: str, spelling: str) -> Iterator[Record]:
        """For a table with no column of photographs: the folder's that bear a word's name."""
        found = self._by_word.get(spelling) or self._by_word.get(folded(spelling), [])
        return (Record(word, file_origin(file), file) for file in found)

    def _names(self, cell: str, level: int = 0) -> list[str]:
        """A separator may also be part of a name, so the cell is split only while none fits."""
        if is_url(cell):
            return [each for each in map(str.strip, _ADDRESSES.split(cell)) if each]
        if level == len(_WIDEST_FIRST):
            return [cell]
        parts = [each for each in map(str.strip, re.split(_WIDEST_FIRST[level], cell)) if each]
        if parts != [cell] and self._find(cell):
            return [cell]
        return [name for each in parts for name in self._names(each, level + 1)]

    def _find(self, name: str) -> list[Path]:
        for base in self._bases:
            if found := self._finder.find(base, name):
                return found
        *folders, last = re.split(r"[/\\]", name)
        # A path from another computer ends in the right name. One from here ends in the wrong one.
        if folders and not re.match(r"[/\\~]|[a-z]:|file:", name, re.IGNORECASE):
            return []
        beside = self._finder.find(self._table.parent, last) if folders else []
        namesakes = {each.parent for each in self._by_stem.get(folded(stem(last)), ())}
        return beside or [
            file for each in sorted(namesakes) for file in self._finder.find(each, last)
        ]

    @cached_property
    def _files(self) -> list[Path]:
        folders = [self._folder] if self._folder else self._usual_folders()
        found = (Path(file) for folder in folders for file in files_in(folder))
        return [each for each in found if is_picture_name(each.name)]

    def _usual_folders(self) -> list[Path]:
        beside = sorted(self._table.parent.glob("*"))
        return [each for each in beside if folded(each.name) in _USUAL_FOLDERS and each.is_dir()]

    @cached_property
    def _by_stem(self) -> dict[str, list[Path]]:
        files = defaultdict(list)
        for each in self._files:
            files[folded(stem(each.name))].append(each)
        return files

    @cached_property
    def _by_word(self) -> dict[str, list[Path]]:
        """Under each spelling, and again without case."""
        named, files = words_of_files(each.name for each in self._files), defaultdict(list)
        for each in sorted(self._files, key=lambda each: stem(each.name)):
            for word in named[each.name]:
                for key in {word, folded(word)}:
                    files[key].append(each)
        return files
