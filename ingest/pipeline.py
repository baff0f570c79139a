"""The one path from any source to a language's collection: filter, fetch, decode, embed, store."""

import os
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import islice

from engine.results.items import Status
from engine.write.writer import Writer
from index_config.errors import InputError
from index_config.models import DEFAULT_MODEL, resolve_model
from index_config.shard import Shard
from index_config.words import spelling, storable, word_fault
from ingest.embedding import Embedding
from ingest.following import Following
from ingest.identity import Identity
from ingest.intake import Intake
from ingest.options import Options
from ingest.pages import cld2_codes
from ingest.record import Record, Unusable
from ingest.renames import Renames
from ingest.run import Run
from ingest.schedule import Schedule
from ingest.storing import Storing
from ingest.summary import IngestSummary, Tally

WORDS_NAMED = 5
# Up to this many pictures, the more accurate model takes minutes at most.
SMALL_COLLECTION = 2000


class Source(ABC):
    """Something that yields records. `Index.ingest` takes any subclass.

    >>> import tempfile
    >>> from engine import Index
    >>> from ingest import Credit, Options, Record, Source
    >>> class Swatches(Source):
    ...     def __init__(self, colours, options):
    ...         self.colours, self.options = colours, options
    ...
    ...     def records(self, run):
    ...         for word, colour in self.colours.items():
    ...             picture = b"P6 64 64 255 " + bytes(colour) * 64 * 64
    ...             yield Record(word, f"swatch:{word}", picture, credit=Credit(licence="CC0"))
    >>> colours = {"merah": (200, 0, 0), "biru": (0, 0, 200)}
    >>> options = Options(sync=True, source_name="swatches")
    >>> with tempfile.TemporaryDirectory() as folder, Index(folder) as index:
    ...     first = index.ingest(Swatches(colours, options), "id", model="colour")
    ...     del colours["biru"]
    ...     second = index.ingest(Swatches(colours, options), "id")
    ...     first.added, second.left_words, index.words("id")
    (2, ('biru',), ['merah'])
    """

    options = Options()
    identity = Identity()
    follows_renames = True
    """Whether the old spelling of a word that has been renamed stands for the new one."""
    may_lack_pictures = False

    @abstractmethod
    def records(self, run: Run) -> Iterator[Record]:
        """By default it is called twice, first to count the records."""

    def reads_word(self, word: str, language: str) -> bool:
        """False for a word that this run passes over, and which has therefore not left."""
        return True

    def must_have_given(self, word: str, origin: str) -> bool:
        """Whether an image that was stored with no record of its source can only be this one's."""
        return origin.startswith(tuple(self.identity.insides)) and not os.path.lexists(origin)

    def choose_model(self, run: Run, asked: str | None) -> str:
        manifest = run.writer.manifest
        return asked or (manifest.model if manifest else DEFAULT_MODEL)

    def survey(self, run: Run, model: str) -> int | None:
        """Count the records, if that is cheap, and raise any fault in the source as a whole."""
        return sum(record.word in run.shard for record in self.records(run))

    def feed(self, writer: Writer, language: str, model: str | None) -> IngestSummary:
        started, options = time.perf_counter(), self.options
        run = Run(writer, language, options)
        following, is_first = Following(run, self), writer.manifest is None
        if options.sync and not following.named:
            raise InputError(
                "`sync` must tell this source from the language's others: give it a `source_name`."
            )
        intake, tally = Intake(run), Tally()
        schedule = Schedule(intake, options.max_images, options.concurrency)
        with ExitStack() as stack:
            # They run last to first: closing the fetcher frees the threads that are to be joined.
            for finish in (schedule.join, intake.close, run.close, schedule.cancel):
                stack.callback(finish)
            model = resolve_model(self.choose_model(run, model))
            writer.use_model(model)
            total = self.survey(run, model)

            given, renames = self.records(run), Renames(writer, language)
            if self.follows_renames:
                given = renames.following(given)
            records = stack.enter_context(closing(_named(given, run.shard)))
            if options.retry_failed:
                records, total = _failed_before(records, run), None
            embedding = Embedding(writer, intake, model)
            storing = Storing(run, model, stack, following)
            outcomes = following.watching(
                storing.checked(embedding.run(schedule.outcomes(records)))
            )
            storing.store(tally.counting(outcomes, total, writer.progress))
        may_be_empty = self.may_lack_pictures or options.retry_failed or run.shard.of > 1
        if not (tally.records or tally.unread or may_be_empty):
            raise InputError(f"{self} holds nothing to ingest.")
        followed = following.finish()
        small = is_first and 0 < embedding.embedded <= SMALL_COLLECTION and run.shard.of == 1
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
            words=len(tally.words),
            first_words=tuple(islice(tally.words, WORDS_NAMED)),
            replaced=followed.replaced,
            updated=followed.updated,
            left=followed.left,
            left_words=tuple(followed.left_words),
            departures=tuple(followed.departures),
            removed=followed.removed,
            unsynced=followed.unsynced,
            spared_words=tuple(followed.spared_words),
            unclaimed=followed.unclaimed,
            moved_from=followed.moved_from,
            advised_model="accurate" if small and model == DEFAULT_MODEL else None,
            renamed=renames.followed,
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
        yield Record(word, storable(record.origin), content, rank, record.page, record.credit)


def _failed_before(records: Iterable[Record], run: Run) -> Generator[Record]:
    """Failures, and items never reached. With a limit, a word's good images are needed to count."""
    for record in records:
        earlier = run.writer.items.recall(run.language, record.word, record.origin)
        if not earlier or earlier.status == Status.FAILED or run.options.max_images:
            yield record


def _why_unfiltered(run: Run) -> str:
    if not run.options.language_filter:
        return "the filter is off"
    if not cld2_codes(run.language):
        return f"CLD2 cannot name {run.language}"
    return "no new image came with a page"
