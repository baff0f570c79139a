"""Running intake on threads, a bounded way ahead of the model, and up to a limit for each word."""

import threading
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from queue import SimpleQueue

from engine.results.items import Status
from ingest.intake import DECODERS, Intake, Outcome
from ingest.record import Embedded, Record, Unusable, Url

JOBS_AHEAD, BYTES_AHEAD = 256, 256 << 20
_OVER_LIMIT = Unusable("past the most images a word may have", Status.OVER_LIMIT)


@dataclass(frozen=True)
class _Job:
    word: str
    held_bytes: int
    future: Future[list[Outcome]]


class _Quota:
    """A word's records, best first. Each call takes them until one gives a new image."""

    def __init__(
        self, intake: Intake, records: Sequence[Record], kept: set[bytes], calls: int
    ) -> None:
        self._intake, self._waiting, self._kept, self._calls = intake, deque(records), kept, calls
        self._lock = threading.Lock()

    def __call__(self) -> list[Outcome]:
        outcomes, found = [], False
        while not found:
            with self._lock:
                if not self._waiting:
                    break
                record = self._waiting.popleft()
            outcomes.append(self._intake.take(record))
            if not isinstance(image := outcomes[-1].image, Unusable):
                with self._lock:
                    found = image.content_hash not in self._kept
                    self._kept.add(image.content_hash)
        with self._lock:
            self._calls -= 1
            return outcomes if self._calls else outcomes + self.rest()

    def rest(self) -> list[Outcome]:
        return [
            self._intake.take(
                each if isinstance(each.content, Unusable) else replace(each, content=_OVER_LIMIT)
            )
            for each in self._waiting
        ]


class Schedule:
    """Local records come out in order. Downloads come out as they end, so that a slow host holds
    up no other."""

    def __init__(self, intake: Intake, most_per_word: int | None, concurrency: int) -> None:
        self._intake, self._most = intake, most_per_word
        self._ahead = max(JOBS_AHEAD, 2 * concurrency)
        self._readers = ThreadPoolExecutor(2 * DECODERS, "pictolex-read")
        self._downloaders = ThreadPoolExecutor(self._ahead, "pictolex-fetch")
        self._local: deque[_Job] = deque()
        self._arrived: SimpleQueue[_Job] = SimpleQueue()
        self._jobs = self._held_bytes = 0
        self._jobs_by_word: Counter[str] = Counter()
        self._kept: dict[str, set[bytes]] = defaultdict(set)

    def outcomes(self, records: Iterable[Record]) -> Iterator[Outcome]:
        if self._most is None:
            for record in records:
                if isinstance(record.content, Embedded) and not self._jobs:
                    yield self._intake.take(record)
                else:
                    yield from self._submit([record], partial(self._take_one, record))
        else:
            for word, group in groupby(records, lambda record: record.word):
                yield from self._best_of(
                    word, sorted(group, key=lambda each: each.rank or 0), self._most
                )
        while self._jobs:
            yield from self._finish_one()

    def cancel(self) -> None:
        for pool in (self._readers, self._downloaders):
            pool.shutdown(wait=False, cancel_futures=True)

    def join(self) -> None:
        for pool in (self._readers, self._downloaders):
            pool.shutdown()

    def _take_one(self, record: Record) -> list[Outcome]:
        return [self._intake.take(record)]

    def _best_of(self, word: str, records: Sequence[Record], most: int) -> Iterator[Outcome]:
        # How many the word still needs is known only once its earlier records are settled.
        while self._jobs_by_word[word]:
            yield from self._finish_one()
        calls = min(len(records), most - len(self._kept[word]))
        quota = _Quota(self._intake, records, self._kept[word], calls)
        if not calls:
            yield from quota.rest()
        for call in range(calls):
            yield from self._submit(records[call::calls], quota)

    def _submit(
        self, records: Sequence[Record], work: Callable[[], list[Outcome]]
    ) -> Iterator[Outcome]:
        remote = any(
            isinstance(each.content, Url) or isinstance(each.page, Url) for each in records
        )
        if not remote and not self._jobs and self._intake.embedder is None:
            # There is no model to overlap with yet, and hashing is quicker without threads.
            yield from work()
            return
        held = sum(len(each.content) for each in records if isinstance(each.content, bytes))
        job = _Job(
            records[0].word, held, (self._downloaders if remote else self._readers).submit(work)
        )
        self._jobs, self._held_bytes = self._jobs + 1, self._held_bytes + held
        self._jobs_by_word[job.word] += 1
        if remote:
            # A callback that held the job would form a cycle, and keep its pixels alive.
            job.future.add_done_callback(partial(self._arrive, job.word, held))
        else:
            self._local.append(job)
        while (
            self._jobs >= self._ahead or self._held_bytes > BYTES_AHEAD or not self._arrived.empty()
        ):
            yield from self._finish_one()

    def _arrive(self, word: str, held_bytes: int, future: Future[list[Outcome]]) -> None:
        self._arrived.put(_Job(word, held_bytes, future))

    def _finish_one(self) -> list[Outcome]:
        job = (
            self._local.popleft() if self._local and self._arrived.empty() else self._arrived.get()
        )
        self._jobs, self._held_bytes = self._jobs - 1, self._held_bytes - job.held_bytes
        self._jobs_by_word[job.word] -= 1
        if not self._jobs_by_word[job.word]:
            del self._jobs_by_word[job.word]
        return job.future.result()
