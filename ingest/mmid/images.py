"""Image packages: a folder for each word, with `word.txt` anywhere among its pictures."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from index_config.words import storable
from ingest.archives import ArchiveError, Member, archive_errors
from ingest.mmid.pages import Pages, by_rank, json_object, rank_of
from ingest.record import Credit, Record, Unusable

MOST_FOLDER_BYTES, MOST_FOLDER_FILES = 512 << 20, 10_000
MOST_WORD_BYTES, MOST_METADATA_BYTES = 1 << 16, 16 << 20


class _Folder:
    def __init__(self, path: PurePosixPath, word: str | None) -> None:
        self.path, self.word = path, word
        self.metadata: dict[int, Any] = {}
        self.images: list[tuple[int, str, Path | bytes | Unusable]] = []
        self._held_bytes = 0

    def take(self, member: Member, wanted: Callable[[str], bool]) -> None:
        name = member.path.name
        if name == "word.txt":
            self.word = (member.read(MOST_WORD_BYTES) or b"").decode("utf-8-sig", "surrogateescape")
        elif self.word is not None and not wanted(self.word):
            return
        elif name == "metadata.json":
            self.metadata = by_rank(json_object(member.read(MOST_METADATA_BYTES) or b""))
        elif (rank := rank_of(name.partition(".")[0])) is not None:
            content = member.image()
            self._held_bytes += len(content) if isinstance(content, bytes) else 0
            self.images.append((rank, member.origin, content))
            if self._held_bytes > MOST_FOLDER_BYTES or len(self.images) > MOST_FOLDER_FILES:
                self.images.clear()
                raise ArchiveError(
                    f"{self.path} is over a word's limit of {MOST_FOLDER_BYTES >> 20} MiB "
                    f"or {MOST_FOLDER_FILES:,} images"
                )

    def records(self, wanted: Callable[[str], bool], pages: Pages) -> Iterator[Record]:
        if not self.images or (self.word is not None and not wanted(self.word)):
            return
        listed = pages.addresses(self.word or "")
        for rank, origin, content in sorted(self.images, key=lambda image: image[:2]):
            if self.word is None:
                yield Record("", origin, Unusable("no word.txt", obscures=True), rank)
                continue
            address = _page_address(self.metadata.get(rank)) or listed.get(rank)
            address = storable(address) if isinstance(address, str) else ""
            yield Record(self.word, origin, content, rank, pages.text(address), Credit(address))


def image_records(
    members: Iterable[Member], wanted: Callable[[str], bool], pages: Pages
) -> Iterator[Record]:
    folder, words = _Folder(PurePosixPath(), None), {}
    try:
        for member in members:
            if member.unsafe:
                yield Record("", member.origin, Unusable("unsafe path in archive"))
                continue
            if member.path.parent != folder.path:
                yield from folder.records(wanted, pages)
                # A folder's files need not all stand together.
                words[folder.path] = folder.word
                folder = _Folder(member.path.parent, words.get(member.path.parent))
            with archive_errors():
                folder.take(member, wanted)
    except ArchiveError:
        yield from folder.records(wanted, pages)
        raise
    yield from folder.records(wanted, pages)


def _page_address(entry: object) -> object:
    if not isinstance(entry, dict):
        return None
    found = entry.get("google")
    return found.get("ru") if isinstance(found, dict) else entry.get("google.ru")
