"""The one path from any source to a language's collection."""

import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass

import numpy as np

from engine.store.base import Points, texts
from engine.write.writer import Writer
from index_config.errors import InputError
from index_config.models import DEFAULT_MODEL, resolve_model
from index_config.schema import HASH_BYTES, point_id
from index_config.words import spelling, word_fault
from ingest.embedding import Embedding
from ingest.pages import sentences_with
from ingest.record import Embedded, Record, Unusable

BATCH_VALUES, MOST_BATCH_POINTS = 1 << 21, 4096
SKIPS_LISTED = 1000
RECORDS_PER_REPORT = 8


@dataclass(frozen=True)
class Skip:
    word: str
    origin: str
    cause: str


@dataclass(frozen=True)
class IngestSummary:
    """Every record is `added`, `already_indexed` or `skipped`. `skips` lists the first thousand."""

    lang: str
    model: str
    device: str | None
    records: int
    added: int
    already_indexed: int
    embedded: int
    skipped: dict[str, int]
    skips: tuple[Skip, ...]
    seconds: float


class Source(ABC):
    """Something that yields records. `Index.ingest` takes any subclass."""

    @abstractmethod
    def records(self) -> Iterator[Record]:
        """Called more than once, and gives the same records each time."""

    def choose_model(self, writer: Writer, asked: str | None) -> str:
        return asked or (writer.manifest.model if writer.manifest else DEFAULT_MODEL)

    def survey(self, writer: Writer, model: str) -> int:
        """Count the records. A fault in the source as a whole is raised here, before any write."""
        return sum(1 for _ in self.records())

    def feed(self, writer: Writer, language: str, model: str | None) -> IngestSummary:
        started = time.perf_counter()
        model = resolve_model(self.choose_model(writer, model))
        if writer.manifest:
            writer.manifest.check_model(model)
        total = self.survey(writer, model)
        if not total:
            raise InputError(f"{self} holds nothing to ingest.")

        embedding, tally = Embedding(writer, model), _Tally()
        added = 0
        with ExitStack() as stack:
            outcomes = stack.enter_context(closing(embedding.run(_named(self.records()))))
            changes = None
            for batch in _batches(tally.usable(outcomes, writer, total)):
                changes = changes or stack.enter_context(writer.language(language))
                added += changes.add(_points(batch))
                changes.add_sentences(
                    [
                        (record.word, image.content_hash, record.page_text)
                        for record, image in batch
                        if record.page_text
                    ]
                )
        return IngestSummary(
            lang=language,
            model=model,
            device=embedding.embedder.description if embedding.embedder else None,
            records=tally.records,
            added=added,
            already_indexed=tally.records - tally.causes.total() - added,
            embedded=embedding.embedded,
            skipped=dict(tally.causes.most_common()),
            skips=tuple(tally.skips),
            seconds=time.perf_counter() - started,
        )


class _Tally:
    def __init__(self) -> None:
        self.records = 0
        self.causes: Counter[str] = Counter()
        self.skips: list[Skip] = []

    def usable(
        self, outcomes: Iterable[tuple[Record, Embedded | Unusable]], writer: Writer, total: int
    ) -> Iterator[tuple[Record, Embedded]]:
        for record, outcome in outcomes:
            if self.records % RECORDS_PER_REPORT == 0:
                writer.progress("Ingesting", self.records, total)
            self.records += 1
            if isinstance(outcome, Embedded):
                yield record, outcome
                continue
            self.causes[outcome.cause] += 1
            if len(self.skips) < SKIPS_LISTED:
                self.skips.append(Skip(record.word, record.origin, outcome.cause))
        writer.progress("Ingesting", self.records, self.records)


def _named(records: Iterable[Record]) -> Iterator[Record]:
    """Records with the spelling, rank and sentences to store, or why the word will not do."""
    seen: Counter[str] = Counter()
    for record in records:
        word, content = spelling(record.word), record.content
        if not isinstance(content, Unusable) and (fault := word_fault(word)):
            content = Unusable(fault)
        seen[word] += 1
        rank = seen[word] if record.rank is None else record.rank
        sentences = record.page_text and sentences_with(word, record.page_text)
        yield Record(word, record.origin, content, rank, sentences)


def _batches(images: Iterable[tuple[Record, Embedded]]) -> Iterator[list[tuple[Record, Embedded]]]:
    batch = []
    for record, image in images:
        batch.append((record, image))
        if len(batch) == MOST_BATCH_POINTS or len(batch) * len(image.vector) >= BATCH_VALUES:
            yield batch
            batch = []
    if batch:
        yield batch


def _points(batch: Sequence[tuple[Record, Embedded]]) -> Points:
    hashes = b"".join(image.content_hash for _, image in batch)
    return Points(
        ids=np.array(
            [point_id(record.word, image.content_hash) for record, image in batch], np.uint64
        ),
        words=texts([record.word for record, _ in batch]),
        vectors=np.array([image.vector for _, image in batch]),
        hashes=np.frombuffer(hashes, np.uint8).reshape(-1, HASH_BYTES),
        ranks=np.array([record.rank for record, _ in batch], np.int64),
        origins=texts([record.origin for record, _ in batch]),
        concreteness=np.zeros(len(batch)),
    )
