"""The one path from any source to a language's collection: filter, fetch, decode, embed, store."""

import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing

from engine.results.items import Status
from engine.write.writer import Writer
from index_config.errors import InputError
from index_config.models import DEFAULT_MODEL, resolve_model
from index_config.shard import Shard
from index_config.words import spelling, storable, word_fault
from ingest.embedding import Embedding
from ingest.intake import Intake
from ingest.options import Options
from ingest.pages import cld2_codes
from ingest.record import Record, Unusable
from ingest.run import Run
from ingest.schedule import Schedule
from ingest.storing import Storing
from ingest.summary import IngestSummary, Tally


class Source(ABC):
    """Something that yields records. `Index.ingest` takes any subclass."""

    options = Options()

    @abstractmethod
    def records(self, run: Run) -> Iterator[Record]:
        """By default it is called twice, first to count the records."""

    def choose_model(self, run: Run, asked: str | None) -> str:
        manifest = run.writer.manifest
        return asked or (manifest.model if manifest else DEFAULT_MODEL)

    def survey(self, run: Run, model: str) -> int | None:
        """Count the records, if that is cheap, and raise any fault in the source as a whole."""
        return sum(record.word in run.shard for record in self.records(run))

    def feed(self, writer: Writer, language: str, model: str | None) -> IngestSummary:
        started, options = time.perf_counter(), self.options
        run = Run(writer, language, options)
        intake, tally = Intake(run), Tally()
        schedule = Schedule(intake, options.max_images, options.concurrency)
        with ExitStack() as stack:
            # They run last to first: closing the fetcher frees the threads that are to be joined.
            for finish in (schedule.join, intake.close, run.close, schedule.cancel):
                stack.callback(finish)
            model = resolve_model(self.choose_model(run, model))
            if writer.manifest:
                writer.manifest.check_model(model)
            total = self.survey(run, model)

            records = stack.enter_context(closing(_named(self.records(run), run.shard)))
            if options.retry_failed:
                records, total = _failed_before(records, run), None
            embedding, storing = Embedding(writer, intake, model), Storing(run, model, stack)
            outcomes = storing.checked(embedding.run(schedule.outcomes(records)))
            storing.store(tally.counting(outcomes, total, writer.progress))
        if not (tally.records or tally.unread or options.retry_failed or run.shard.of > 1):
            raise InputError(f"{self} holds nothing to ingest.")
        judged = tally.records - tally.verdicts[None]
        return IngestSummary(
            lang=language,
            model=model,
            device=intake.embedder.description if intake.embedder else None,
            records=tally.records,
            added=storing.added,
            already_indexed=tally.records - tally.causes.total() - storing.added,
            embedded=embedding.embedded,
            skipped=dict(tally.causes.most_common()),
            skips=tuple(tally.skips),
            retryable=tally.retryable,
            unread=tuple(tally.unread),
            pages_judged=judged,
            pages_kept=tally.verdicts[True],
            unfiltered=None if judged else _why_unfiltered(run),
            seconds=time.perf_counter() - started,
        )


def _named(records: Iterable[Record], shard: Shard) -> Generator[Record]:
    """The shard's records, with the spelling and rank to store, or why the word will not do."""
    seen: Counter[str] = Counter()
    for record in records:
        word, content = spelling(record.word), record.content
        if word not in shard and not (isinstance(content, Unusable) and content.incomplete):
            continue
        if fault := word_fault(word):
            word, content = (
                storable(word),
                content if isinstance(content, Unusable) else Unusable(fault),
            )
        seen[word] += 1
        rank = seen[word] if record.rank is None else record.rank
        yield Record(word, record.origin, content, rank, record.page, record.credit)


def _failed_before(records: Iterable[Record], run: Run) -> Generator[Record]:
    """Failures, and items never reached. With a limit, a word's good images are needed to count."""
    for record in records:
        earlier = run.writer.items.find(run.language, record.word, record.origin)
        if not earlier or earlier.status == Status.FAILED or run.options.max_images:
            yield record


def _why_unfiltered(run: Run) -> str:
    if not run.options.language_filter:
        return "the filter is off"
    if not cld2_codes(run.language):
        return f"CLD2 cannot name {run.language}"
    return "no new image came with a page"
