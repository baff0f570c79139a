"""MMID's page text, from its WARC packages, and the metadata that joins it to images."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed

from index_config.words import spelling, storable
from ingest.archives import ArchiveError, gunzipped, members, reading
from ingest.mmid.scratch import Scratch
from ingest.pages import MOST_PAGE_BYTES, html_text
from ingest.record import Unusable
from ingest.run import Run

MOST_WARC_BYTES, MOST_LINE_BYTES = 64 << 30, 16 << 20
WARC_ENDINGS = (".warc", ".warc.gz")
_NO_PAGE = Unusable("page: not in the text package", retryable=True)


class Pages:
    def __init__(self, run: Run) -> None:
        self._run, self._html, self._addresses = run, Scratch(), Scratch()
        self._has_text = False

    def read_text(self, place: str) -> None:
        self._has_text, count = True, 0
        for stream in self._warcs(place):
            try:
                for page in ArchiveIterator(stream):
                    address = page.rec_headers.get_header("WARC-Target-URI")
                    if address and page.rec_type in ("resource", "response"):
                        self._html.put(_key(address), page.content_stream().read(MOST_PAGE_BYTES))
                        self._run.writer.progress("Reading pages", count := count + 1, None)
            except ArchiveLoadFailed as error:
                raise ArchiveError(f"not a WARC file ({str(error).strip():.60})") from None
        self._run.writer.progress("Reading pages", count, count)

    def read_metadata(self, place: str) -> None:
        with reading(place, self._run) as lines:
            while line := lines.readline(MOST_LINE_BYTES):
                entry = json_object(line)
                if isinstance(word := entry.get("word_string"), str):
                    urls = json.dumps(by_rank(entry.get("webpage_urls"))).encode()
                    self._addresses.put(storable(spelling(word)), urls)

    def addresses(self, word: str) -> dict[int, Any]:
        """The word's page for each rank, by the metadata files."""
        return by_rank(json_object(self._addresses.get(storable(spelling(word))) or b""))

    def text(self, address: str) -> str | Unusable | None:
        if not self._has_text:
            return None
        html = self._html.get(_key(address))
        return _NO_PAGE if html is None else html_text(html)

    def close(self) -> None:
        self._html.close()
        self._addresses.close()

    def _warcs(self, place: str) -> Iterator[IO[bytes]]:
        if place.endswith(WARC_ENDINGS):
            with reading(place, self._run) as stream:
                yield stream
            return
        for member in members(place, self._run, MOST_WARC_BYTES):
            if member.path.name.endswith(WARC_ENDINGS):
                content = member.content
                with content.open("rb") if isinstance(content, Path) else content as stream:
                    yield gunzipped(stream)


def json_object(data: bytes) -> dict[str, Any]:
    """MMID's JSON may be invalid, and then it says nothing."""
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(data), dict):
            return found
    return {}


def by_rank(entries: object) -> dict[int, Any]:
    """Entries are keyed "1" in some files and "01" in others."""
    found = entries.items() if isinstance(entries, dict) else ()
    return {rank: value for key, value in found if (rank := rank_of(key)) is not None}


def rank_of(stem: str) -> int | None:
    return int(stem) if stem.isdecimal() and len(stem) < 10 else None


def _key(address: str) -> str:
    # Some WARC writers put the address in angle brackets, and readers escape its spaces.
    return storable(address.strip("<> ").replace(" ", "%20"))
