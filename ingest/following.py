"""Making a language follow its source: what has changed is replaced, and what has left is found.

Pictures are added and published first, and the ledger is written last. So an interruption leaves
too much, never too little, and the next run finds the same work to do.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol

from engine.pack.catalogue import Catalogue
from engine.results.items import Item
from engine.store.ledger import (
    CLAIM_BYTES,
    NO_IMAGE,
    Claim,
    Ledger,
    Page,
    digest,
    ledgers,
    packed,
    unpacked,
)
from engine.store.points import hash_list
from engine.write.removal import remove_pairs
from ingest.edits import NO_CREDIT, Editor, Edits, WordState
from ingest.held import Held, held_by, repointed, size_of
from ingest.identity import Identity
from ingest.intake import Outcome
from ingest.moves import Heir, unconfirmed
from ingest.record import Unusable
from ingest.run import Run

WORDS_PER_STEP, DEPARTURES_LISTED = 2048, 1000


class Known(Protocol):
    identity: Identity

    def reads_word(self, word: str, language: str) -> bool: ...

    def must_have_given(self, word: str, origin: str) -> bool: ...


@dataclass(frozen=True)
class Departure:
    word: str
    origin: str


@dataclass
class Followed:
    """`IngestSummary` explains each."""

    replaced: int = 0
    updated: int = 0
    left: int = 0
    left_words: list[str] = field(default_factory=list)
    departures: list[Departure] = field(default_factory=list)
    removed: int = 0
    unsynced: str | None = None
    spared_words: list[str] = field(default_factory=list)
    unclaimed: int = 0
    moved_from: str | None = None


class Following:
    def __init__(self, run: Run, source: Known) -> None:
        self._run, self._source, self._records = run, source, run.writer.backend.records
        identity = source.identity
        name = run.options.source_name or identity.name
        self.named, self._stamp = bool(name), digest("\0".join(identity.roots))
        name = name or type(source).__qualname__
        self._ledger = Ledger(self._records, run.language, name, identity.paths, identity.roots)
        self._others: list[Ledger] = []
        self._given: dict[str, bytearray] = defaultdict(bytearray)
        self._added: Counter[str] = Counter()
        self._notes: list[str] = []
        self._obscured: set[str] = set()
        # Why nothing can be said to have left, and why nothing may be removed.
        self._partial = "only the failures were retried" if run.options.retry_failed else ""
        self._doubt = "a shard reads only some of the words" if run.shard.of > 1 else ""
        self._usable, self._result = False, Followed()

    def watching(self, outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
        for outcome in outcomes:
            word, image = outcome.record.word, outcome.image
            if isinstance(image, Unusable):
                self._weigh(word, image)
            else:
                self._usable = True
            if not (isinstance(image, Unusable) and image.incomplete):
                self._given[word] += packed([self._claim(outcome)])
            yield outcome

    def note(self, added: Sequence[Outcome]) -> None:
        """Call it before these are stored."""
        claims = defaultdict(list)
        for outcome in added:
            claims[outcome.record.word].append(self._claim(outcome))
            self._added[outcome.record.word] += 1
        if claims:
            if not self._notes:
                self._register()
            self._notes.append(self._ledger.note(claims))

    def finish(self) -> Followed:
        """Call it once what was added is published."""
        run, result = self._run, self._result
        if not self._usable:
            self._partial = self._partial or "the source gave no usable image"
        if run.options.sync:
            result.unsynced = self._partial or self._doubt or None
        if catalogue := run.writer.manifest and run.writer.backend.catalogue(run.language):
            self._register()
            self._settle(catalogue)
            if run.options.sync and result.moved_from and result.left:
                result.unsynced = result.unsynced or unconfirmed(result.moved_from)
            if run.options.sync and not result.unsynced:
                result.spared_words = sorted(self._obscured & catalogue.slots.keys())
                result.unclaimed = self._count_unclaimed()
        return result

    def _claim(self, outcome: Outcome) -> Claim:
        record, credit = outcome.record, outcome.record.credit
        said = f"{credit.page_url}\0{credit.licence}\0{credit.author}"
        return Claim(
            self._ledger.key(record.origin),
            outcome.image.content_hash or NO_IMAGE,
            record.rank or 0,
            NO_CREDIT if len(said) == 2 else digest(said),
        )

    def _weigh(self, word: str, failure: Unusable) -> None:
        if failure.incomplete or (failure.obscures and not word):
            self._partial = self._partial or f"part of the source was not read ({failure.cause})"
        elif failure.obscures or failure.retryable:
            self._obscured.add(word)
            # Pages are lost for good all the time, and are retried all the same.
            if failure.retryable and not failure.cause.startswith("page: "):
                self._doubt = self._doubt or f"a failure may pass ({failure.cause})"

    def _register(self) -> None:
        self._others = []
        for each in ledgers(self._records, self._run.language):
            if each.name == self._ledger.name:
                self._ledger.add_roots(each.roots)
            else:
                self._others.append(each)
        self._ledger.register()

    def _covers(self, word: str) -> bool:
        return word in self._run.shard and self._source.reads_word(word, self._run.language)

    def _is_whole(self, word: str) -> bool:
        return (
            self.named and not self._partial and word not in self._obscured and self._covers(word)
        )

    def _settle(self, catalogue: Catalogue) -> None:
        ledger, run = self._ledger, self._run
        pages, noted, notes = ledger.read(), defaultdict[str, bytes](bytes), list(self._notes)
        for key, note in ledger.notes().items():
            if key not in self._notes:
                for word, data in note.items():
                    noted[word] += data
                notes += [key] * all(word in run.shard for word in note)
        changed = [word for word in self._given if self._differs(word, pages.get(word))]
        if changed and self.named:
            pages |= self._inherit(pages)

        absent = set(pages)
        for start in self._source.identity.insides:
            absent |= run.writer.items.words_from(run.language, start)
        absent = set(filter(self._is_whole, absent - self._given.keys()))
        words = {*changed, *self._added, *absent, *(word for word in noted if word in run.shard)}
        fresh = {
            word
            for word in words & self._given.keys() - pages.keys() - noted.keys()
            if self._added[word] == size_of(catalogue, word)
            and self._added[word] == len(self._given[word]) // CLAIM_BYTES
        }
        for some in _steps(sorted(fresh)):
            ledger.write({word: self._page(unpacked(self._given[word])) for word in some})
        if words := words - fresh:
            self._edit(sorted(words), pages, noted, catalogue)
        ledger.clear_notes(notes)

    def _page(self, claims: Iterable[Claim]) -> Page:
        return Page(self._stamp, packed(sorted(claims)))

    def _differs(self, word: str, page: Page | None) -> bool:
        if page is None or page.stamp != self._stamp:
            return True
        if page.data == self._given[word]:
            return False
        given = unpacked(self._given[word])
        return given != page.claims if self._is_whole(word) else not given <= page.claims

    def _inherit(self, pages: Mapping[str, Page]) -> dict[str, Page]:
        heir = Heir(self._ledger, self._source.identity, self._given, self._covers)
        inherited, self._result.moved_from = heir.take_over(self._others, pages)
        self._register()
        return inherited

    def _edit(
        self,
        words: Sequence[str],
        pages: Mapping[str, Page],
        noted: Mapping[str, bytes],
        catalogue: Catalogue,
    ) -> None:
        writer, language = self._run.writer, self._run.language
        # A move is only inferred, so what it would cost is reported before anything is removed.
        sync = self._run.options.sync and not (self._result.unsynced or self._result.moved_from)
        going: list[tuple[str, bytes]] = []
        moved: dict[str, dict[bytes, Held]] = {}
        settled: dict[Ledger, dict[str, Page]] = defaultdict(dict)
        for step, some in enumerate(_steps(words)):
            writer.progress("Following edits", step * WORDS_PER_STEP, len(words))
            others = {other: found for other in self._others if (found := other.claimed(some))}
            points, items = held_by(catalogue, some), defaultdict[str, list[Item]](list)
            for item in writer.items.of_words(language, some):
                items[item.word].append(item)
            restated = Edits()
            for word in some:
                page = pages.get(word, Page())
                state = WordState(
                    given=unpacked(self._given.get(word, b"")),
                    settled=page.claims,
                    noted=unpacked(noted.get(word, b"")),
                    others={each: own[word].claims for each, own in others.items() if word in own},
                    points=points[word],
                    items=items[word],
                    whole=self._is_whole(word),
                    inherited=self._result.moved_from is not None,
                )
                inside: Callable[[str], bool] = partial(self._source.must_have_given, word)
                edits = Editor(self._ledger, state, inside, sync).edits()
                self._count(word, edits, points[word], sync)
                going += [(word, each) for each in edits.replaced | (edits.left if sync else set())]
                moved |= {word: edits.moved} if edits.moved else {}
                restated.revised += edits.revised
                restated.forgotten += edits.forgotten
                restated.shared += edits.shared
                # What was not read may still point to where the source was.
                unread = not state.whole and {c.key for c in edits.claims - state.given}
                stamp = page.stamp if unread and page.data else self._stamp
                settled[self._ledger][word] = replace(self._page(edits.claims), stamp=stamp)
                for other, claims in edits.others.items():
                    settled[other][word] = Page(others[other][word].stamp, packed(sorted(claims)))
            writer.items.revise(language, restated.revised, restated.forgotten)
            writer.items.share(language, restated.shared)
        writer.progress("Following edits", len(words), len(words))

        if moved:
            with writer.language(language, self._run.shard) as changes:
                for revised in repointed(catalogue, moved):
                    changes.add(revised)
        if going:
            remove_pairs(writer, language, going, self._run.shard)
        for ledger, written in settled.items():
            ledger.write(written)

    def _count(self, word: str, edits: Edits, points: Mapping[bytes, Held], sync: bool) -> None:
        result = self._result
        result.replaced += len(edits.replaced)
        result.updated += len(edits.moved.keys() | edits.recredited)
        result.left += len(edits.left)
        result.removed += len(edits.left) * sync
        if edits.left and points.keys() <= edits.left:
            result.left_words.append(word)
        room = DEPARTURES_LISTED - len(result.departures)
        origins = sorted(points[image].origin for image in edits.left)
        result.departures += [Departure(word, origin) for origin in origins[:room]]

    def _count_unclaimed(self) -> int:
        catalogue = self._run.writer.backend.catalogue(self._run.language)
        if catalogue is None:
            return 0
        claimed: dict[str, bytes] = defaultdict(bytes)
        for ledger in (self._ledger, *self._others):
            for word, page in ledger.claimed().items():
                claimed[word] += page.data
        return sum(
            len(set(hash_list(catalogue.hashes(slot))) - {c.image for c in unpacked(claimed[word])})
            for word, slot in catalogue.slots.items()
        )


def _steps(words: Sequence[str]) -> Iterator[Sequence[str]]:
    return (words[at : at + WORDS_PER_STEP] for at in range(0, len(words), WORDS_PER_STEP))
