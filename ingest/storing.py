"""The last stage: points into the language's collection, and a status for every item."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import compress

import numpy as np

from engine.backends.language_writer import LanguageWriter
from engine.results.items import Item, Status
from engine.store.points import Points, texts
from index_config.schema import HASH_BYTES, point_id
from ingest.following import Following
from ingest.intake import Outcome
from ingest.record import Embedded, Record, Unusable
from ingest.run import Run

BATCH_VALUES, MOST_BATCH_ITEMS = 1 << 21, 4096
# An interrupted run has to download again only what it had not recorded.
SECONDS_PER_BATCH = 5


class Storing:
    """The language is opened for the first image, and published when `stack` closes."""

    def __init__(self, run: Run, model: str, stack: ExitStack, following: Following) -> None:
        self._run, self._model, self._stack, self._following = run, model, stack, following
        self._changes: LanguageWriter | None = None
        self.added = 0

    def checked(self, outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
        """Vectors found in a stream, unlike those in a file, cannot be checked ahead."""
        writer = self._run.writer
        for outcome in outcomes:
            if isinstance(outcome.image, Embedded):
                if writer.manifest is None:
                    writer.create(self._model, len(outcome.image.vector))
                elif len(outcome.image.vector) != writer.manifest.dimension:
                    outcome = replace(outcome, image=Unusable("vector of another size"))
            yield outcome

    def store(self, outcomes: Iterable[Outcome]) -> None:
        batch, values, due = [], 0, time.monotonic() + SECONDS_PER_BATCH
        for outcome in outcomes:
            batch.append(outcome)
            values += len(outcome.image.vector) if isinstance(outcome.image, Embedded) else 0
            if len(batch) == MOST_BATCH_ITEMS or values >= BATCH_VALUES or time.monotonic() > due:
                self._flush(batch)
                batch, values, due = [], 0, time.monotonic() + SECONDS_PER_BATCH
        self._flush(batch)

    def _flush(self, batch: Sequence[Outcome]) -> None:
        writer, language = self._run.writer, self._run.language
        images = [(each.record, each.image) for each in batch if isinstance(each.image, Embedded)]
        items = [
            _item(each.record, each.image) for each in batch if isinstance(each.image, Unusable)
        ]
        if not images:
            writer.items.record(language, items)
            return
        self._changes = self._changes or self._stack.enter_context(
            writer.language(language, self._run.shard)
        )
        points = _points(images)
        new = self._changes.missing(points)
        usable = (each for each in batch if isinstance(each.image, Embedded))
        self._following.note(list(compress(usable, new)))
        # Statuses go first, and read as pending until their points are published.
        writer.items.record(
            language, items + [_item(*pair, fresh) for pair, fresh in zip(images, new, strict=True)]
        )
        self._changes.add(points[new])
        self._changes.add_sentences(
            [
                (each.record.word, each.image.content_hash, each.sentences)
                for each in batch
                if each.sentences and isinstance(each.image, Embedded)
            ]
        )
        self.added += int(new.sum())


def _item(record: Record, image: Embedded | Unusable, new: bool = False) -> Item:
    status, cause, retryable = Status.STORED if new else Status.DUPLICATE, "", False
    if isinstance(image, Unusable):
        status, cause, retryable = image.status, image.cause, image.retryable
    credit = record.credit
    return Item(
        record.word,
        record.origin,
        record.rank or 0,
        status.value,
        cause,
        retryable,
        image.content_hash.hex(),
        credit.page_url,
        credit.licence,
        credit.author,
    )


def _points(images: Sequence[tuple[Record, Embedded]]) -> Points:
    hashes = b"".join(image.content_hash for _, image in images)
    ids = [point_id(record.word, image.content_hash) for record, image in images]
    return Points(
        ids=np.array(ids, np.uint64),
        words=texts([record.word for record, _ in images]),
        vectors=np.array([image.vector for _, image in images]),
        hashes=np.frombuffer(hashes, np.uint8).reshape(-1, HASH_BYTES),
        ranks=np.array([record.rank for record, _ in images], np.int64),
        origins=texts([record.origin for record, _ in images]),
        concreteness=np.zeros(len(images)),
    )
