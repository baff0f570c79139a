"""The stages from a record to a vector: fetch, decode and embed, each image once."""

import os
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.arrays import Bytes, Halves
from engine.embed import Embedder
from engine.embed.decode import decode_image, make_thumbnail, read_image_file
from engine.write.writer import Writer
from index_config.errors import ModelError, UnreadableImageError
from index_config.schema import content_hash
from ingest.record import Embedded, Record, Unusable

RECORDS_AHEAD = 256
MOST_DECODERS = 16


@dataclass(frozen=True, slots=True)
class _Decoded:
    content_hash: bytes
    pixels: Bytes
    thumbnail: bytes


_Fetched = Embedded | Unusable | _Decoded


class Embedding:
    """The model is loaded for the first image that the index has not seen, if there is one."""

    def __init__(self, writer: Writer, model: str) -> None:
        self._writer, self._model = writer, model
        self.embedder: Embedder | None = None
        self.embedded = 0

    def run(self, records: Iterable[Record]) -> Generator[tuple[Record, Embedded | Unusable]]:
        """Each record with its outcome, in order."""
        waiting: list[tuple[Record, _Fetched]] = []
        batch: dict[bytes, _Decoded] = {}
        for record, fetched in self._fetch_ahead(records):
            if isinstance(fetched, _Decoded):
                # It may have been embedded while it waited its turn.
                fetched = self._stored(fetched.content_hash) or fetched
            if isinstance(fetched, _Decoded):
                fetched = batch.setdefault(fetched.content_hash, fetched)
            elif not waiting:
                yield record, fetched
                continue
            waiting.append((record, fetched))
            assert self.embedder
            if len(batch) == self.embedder.batch_size or len(waiting) == 16 * RECORDS_AHEAD:
                yield from self._settle(waiting, batch)
                waiting, batch = [], {}
        if waiting:
            yield from self._settle(waiting, batch)

    def _fetch_ahead(self, records: Iterable[Record]) -> Iterator[tuple[Record, _Fetched]]:
        """Once there is a model, threads decode the next images while it embeds."""
        ahead: deque[tuple[Record, Future[_Fetched]]] = deque()
        decoders = ThreadPoolExecutor(min(MOST_DECODERS, os.cpu_count() or 1), "pictolex-decode")
        try:
            for record in records:
                if self.embedder is None:
                    yield record, self._fetch(record)
                    continue
                ahead.append((record, decoders.submit(self._fetch, record)))
                if len(ahead) == RECORDS_AHEAD:
                    first, future = ahead.popleft()
                    yield first, future.result()
            yield from ((record, future.result()) for record, future in ahead)
        finally:
            decoders.shutdown(cancel_futures=True)

    def _fetch(self, record: Record) -> _Fetched:
        content = record.content
        if isinstance(content, Embedded | Unusable):
            return content
        try:
            data = read_image_file(content) if isinstance(content, Path) else content
            key = content_hash(data)
            return self._stored(key) or self._decode(key, data)
        except UnreadableImageError as error:
            return Unusable(error.cause)

    def _stored(self, key: bytes) -> Embedded | None:
        vector = self._writer.pictures.vector(key)
        return None if vector is None else Embedded(key, vector)

    def _decode(self, key: bytes, data: bytes) -> _Decoded:
        if self.embedder is None:
            # No model is downloaded for the sake of a file that is no image.
            decode_image(data, 1)
            self.embedder = self._writer.load_model(self._model)
        image = decode_image(data, self.embedder.input_size)
        return _Decoded(key, self.embedder.prepare(image), make_thumbnail(image))

    def _settle(
        self, waiting: list[tuple[Record, _Fetched]], batch: dict[bytes, _Decoded]
    ) -> Iterator[tuple[Record, Embedded | Unusable]]:
        assert self.embedder
        embedded = self.embedder.embed([image.pixels for image in batch.values()])
        if not np.isfinite(embedded).all():
            raise ModelError(f'Model "{self._model}" gave vectors that are not finite.')
        vectors: dict[bytes, Halves] = dict(zip(batch, embedded.astype(np.float16), strict=True))
        self._writer.pictures.add((key, vectors[key], batch[key].thumbnail) for key in batch)
        self.embedded += len(batch)
        for record, fetched in waiting:
            if isinstance(fetched, _Decoded):
                fetched = Embedded(fetched.content_hash, vectors[fetched.content_hash])
            yield record, fetched
