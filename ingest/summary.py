"""Counting what became of an ingest's records."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from engine.progress import Progress
from ingest.following import Departure
from ingest.intake import Outcome
from ingest.record import Unusable

SKIPS_LISTED, RECORDS_PER_REPORT = 1000, 8


@dataclass(frozen=True)
class Skip:
    word: str
    origin: str
    cause: str


@dataclass(frozen=True)
class SheetSummary:
    """A dictionary's sheet has `senses` of `words`, and a number of `glosses` in each language.

    Since its last run, some glosses were added and some withdrawn. `left_words` are no longer in
    it, and lost what it had given them if it was `synced`.
    """

    words: int
    senses: int
    without_pictures: int
    glosses: dict[str, int]
    glosses_added: int
    glosses_withdrawn: int
    left_words: tuple[str, ...]
    synced: bool


@dataclass(frozen=True)
class IngestSummary:
    """Every record is `added`, `already_indexed` or `skipped`. `skips` lists the first thousand.

    `unread` lists parts of the source that broke off, such as a cut archive. Of the images whose
    page the language filter judged, `pages_kept` passed; if it judged none, `unfiltered` says why.

    The source gave usable images for `words` words, which begin with `first_words`. Since its last
    run, `replaced` images have given way to new ones, and `updated` ones have another origin, rank
    or credit. `left` images are no longer in it: `departures` lists the first thousand, and
    `left_words` have no others. Under `sync` they are `removed`, unless `unsynced` says why not.
    It passes over `spared_words`, which have an item that could not be read, and the `unclaimed`
    images of the language, whose source is not recorded.
    `moved_from` is the path that the source had before. `advised_model` would do better here.

    `renamed` has the source's spellings of words that have since been renamed, with their present
    ones. A table names its `unused_columns`, and a dictionary's `sheet` says what it held.
    """

    lang: str
    model: str
    device: str | None
    records: int
    added: int
    already_indexed: int
    embedded: int
    skipped: dict[str, int]
    skips: tuple[Skip, ...]
    retryable: int
    unread: tuple[Skip, ...]
    pages_judged: int
    pages_kept: int
    unfiltered: str | None
    seconds: float
    words: int
    first_words: tuple[str, ...]
    replaced: int
    updated: int
    left: int
    left_words: tuple[str, ...]
    departures: tuple[Departure, ...]
    removed: int
    unsynced: str | None
    spared_words: tuple[str, ...]
    unclaimed: int
    moved_from: str | None
    advised_model: str | None
    renamed: dict[str, str]
    unused_columns: tuple[str, ...] = ()
    sheet: SheetSummary | None = None


class Tally:
    def __init__(self) -> None:
        self.records = self.retryable = 0
        self.causes: Counter[str] = Counter()
        self.verdicts: Counter[bool | None] = Counter()
        self.skips: list[Skip] = []
        self.unread: list[Skip] = []
        self.words: dict[str, None] = {}

    def counting(
        self, outcomes: Iterable[Outcome], total: int | None, progress: Progress
    ) -> Iterator[Outcome]:
        for outcome in outcomes:
            if self.records % RECORDS_PER_REPORT == 0:
                progress("Ingesting", self.records, total)
            if isinstance(image := outcome.image, Unusable):
                skip = Skip(outcome.record.word, outcome.record.origin, image.cause)
                if image.incomplete:
                    self.unread.append(skip)
                    continue
                self.causes[image.cause] += 1
                self.retryable += image.retryable
                if len(self.skips) < SKIPS_LISTED:
                    self.skips.append(skip)
            else:
                self.words[outcome.record.word] = None
            self.records += 1
            self.verdicts[outcome.page_kept] += 1
            yield outcome
        progress("Ingesting", self.records, self.records)
