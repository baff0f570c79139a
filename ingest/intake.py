"""The stages from a record to pixels: resume, filter by page, fetch and decode. Thread-safe."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from engine.arrays import Bytes
from engine.embed import Embedder
from engine.embed.images.decode import decode_image, make_thumbnail, read_image_file
from engine.results.items import Item, Status
from engine.write.pruned import pruned_pictures
from index_config.errors import UnreadableImageError
from index_config.schema import content_hash
from ingest.pages import MOST_PAGE_BYTES, cld2_codes, html_text, page_fault, sentences_with
from ingest.record import Embedded, Record, Unusable, Url
from ingest.run import Run
from ingest.web.errors import FetchError
from ingest.web.messages import Request

MOST_DOWNLOAD_BYTES = 20 << 20
DECODERS, PAGES_REMEMBERED = min(16, os.cpu_count() or 1), 256


@dataclass(frozen=True, slots=True)
class Undecoded:
    """A sound image that waits for the model, which decides how to decode it."""

    content_hash: bytes
    data: bytes


@dataclass(frozen=True, slots=True)
class Decoded:
    content_hash: bytes
    pixels: Bytes
    thumbnail: bytes


@dataclass(frozen=True, slots=True)
class Outcome:
    """`record` has let go of its bytes and page. `page_kept` is the filter's verdict, if any."""

    record: Record
    image: Embedded | Decoded | Undecoded | Unusable
    sentences: str = ""
    page_kept: bool | None = None


class Intake:
    def __init__(self, run: Run) -> None:
        self._run, self._items = run, run.writer.items
        self._pruned = pruned_pictures(run.writer, run.language)
        self.embedder: Embedder | None = None
        self.codes = cld2_codes(run.language) if run.options.language_filter else set()
        # A few threads do all decoding, so that its large buffers are reused.
        self._decoders = ThreadPoolExecutor(DECODERS, "pictolex-decode")
        self._fetched_page = lru_cache(PAGES_REMEMBERED)(self._fetch_page)

    def take(self, record: Record) -> Outcome:
        content, page = record.content, record.page
        slim = (
            replace(record, content=b"", page=None)
            if page or isinstance(content, bytes)
            else record
        )
        if isinstance(content, Unusable):
            return Outcome(slim, content)
        earlier = None
        if isinstance(content, Url) or isinstance(page, Url):
            earlier = self._items.recall(self._run.language, record.word, record.origin)
        if earlier and (settled := self._settled(earlier, record)):
            judged = settled.status == Status.WRONG_LANGUAGE
            return Outcome(slim, settled, page_kept=False if judged else None)

        # A page is fetched only to judge an image that is not in the index yet.
        if isinstance(page, Url):
            page = (
                self._fetched_page(page)
                if self.codes and not (earlier and earlier.content_hash)
                else None
            )
        kept = None
        if self.codes and page is not None:
            if isinstance(page, Unusable):
                return Outcome(slim, page)
            if fault := page_fault(page, self.codes):
                return Outcome(slim, Unusable(fault, Status.WRONG_LANGUAGE), page_kept=False)
            kept = True
        sentences = sentences_with(record.word, page) if isinstance(page, str) else ""
        return Outcome(slim, self._image(record.word, record.origin, content), sentences, kept)

    def stored(self, key: bytes | None) -> Embedded | None:
        vector = self._run.writer.pictures.vector(key) if key else None
        return None if key is None or vector is None else Embedded(key, vector)

    def decode(self, key: bytes, data: bytes) -> Decoded | Undecoded | Unusable:
        return self._decoders.submit(self._decode, key, data).result()

    def close(self) -> None:
        self._decoders.shutdown(cancel_futures=True)

    def _decode(self, key: bytes, data: bytes) -> Decoded | Undecoded | Unusable:
        embedder = self.embedder
        try:
            image = decode_image(data, embedder.input_size if embedder else 1)
        except UnreadableImageError as error:
            return Unusable(error.cause)
        if embedder is None:
            return Undecoded(key, data)
        return Decoded(key, embedder.prepare(image), make_thumbnail(image))

    def _settled(self, earlier: Item, record: Record) -> Unusable | None:
        """An earlier run's verdict, if asking the network again could not change it."""
        lasting = not earlier.retryable and not self._run.options.retry_failed
        same_page = isinstance(record.page, Url) and record.credit.page_url == earlier.page_url
        if (earlier.status == Status.FAILED and lasting and isinstance(record.content, Url)) or (
            earlier.status == Status.WRONG_LANGUAGE and self.codes and same_page
        ):
            return Unusable(earlier.cause, Status(earlier.status))
        return None

    def _image(
        self, word: str, origin: str, content: Path | bytes | Url | Embedded
    ) -> Embedded | Decoded | Undecoded | Unusable:
        if isinstance(content, Embedded):
            return self._barred(word, content.content_hash) or content
        if isinstance(content, Url):
            key = self._items.hash_of(origin)
            if known := self._barred(word, key) or self.stored(key):
                return known
            try:
                content = self._run.fetcher.get(Request(content, MOST_DOWNLOAD_BYTES)).body
            except FetchError as error:
                return Unusable(error.cause, retryable=error.retryable)
        try:
            data = read_image_file(content) if isinstance(content, Path) else content
        except UnreadableImageError as error:
            # It may be a file that was renamed, or a link to a drive that is not mounted.
            hidden = error.cause == "unreadable file" or os.path.islink(origin)  # noqa: PTH114
            return Unusable(error.cause, obscures=hidden)
        key = content_hash(data)
        return self._barred(word, key) or self.stored(key) or self.decode(key, data)

    def _barred(self, word: str, key: bytes | None) -> Unusable | None:
        if key and (word, key) in self._pruned:
            return Unusable("judged bad in review", Status.PRUNED, content_hash=key)
        return None

    def _fetch_page(self, url: Url) -> str | Unusable:
        try:
            reply = self._run.fetcher.get(Request(url, MOST_PAGE_BYTES, cut=True))
        except FetchError as error:
            # A page that did not load says nothing of its language, whatever the reason.
            return Unusable(f"page: {error.cause}", retryable=True)
        return html_text(reply.body, reply.charset)
