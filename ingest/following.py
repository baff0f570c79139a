"""Making a language follow its source: what has changed is replaced, and what has left is found.

Pictures are added and published first, and the ledger is written last. So an interruption leaves
too much, never too little, and the next run finds the same work to do.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Protocol

import numpy as np

from engine.arrays import Ints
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
from engine.store.points import Points, hash_list, texts
from engine.write.removal import remove_pairs
from ingest.edits import NO_CREDIT, Editor, Edits, Held, WordState
from ingest.identity import Identity
from ingest.intake import Outcome
from ingest.record import Unusable
from ingest.run import Run

WORDS_PER_STEP, WORDS_SAMPLED, DEPARTURES_LISTED = 2048, 64, 1000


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
            if self._added[word] == _size(catalogue, word) == len(self._given[word]) // CLAIM_BYTES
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
        """Take over from any source that is this one before it was moved or given a name."""
        inherited: dict[str, Page] = {}
        # Two sources that have stood side by side stay two.
        is_new = not any(map(self._covers, pages))
        for former in list(self._others):
            if not (former.name == self._source.identity.name or (is_new and self._was(former))):
                continue
            everything = former.read()
            theirs = {word: page for word, page in everything.items() if self._covers(word)}
            for word, page in theirs.items():
                own = inherited.get(word) or pages.get(word, Page())
                inherited[word] = Page(data=packed(sorted(page.claims | own.claims)))
            self._ledger.add_roots(former.roots)
            self._ledger.register()
            self._ledger.write(inherited)
            former.write(dict.fromkeys(theirs, Page()))
            if len(theirs) == len(everything):
                former.drop()
                self._others.remove(former)
            if former.paths != self._ledger.paths:
                self._result.moved_from = former.paths[0]
        return inherited

    def _was(self, former: Ledger) -> bool:
        """Whether it is of this kind, its path is gone, and most of its pictures were given now."""
        identity = self._source.identity
        same_kind = former.name.partition(" ")[0] == identity.name.partition(" ")[0]
        if not (same_kind and former.paths) or os.path.lexists(former.paths[0]):
            return False
        sample = list(islice(self._given, 0, None, 1 + len(self._given) // WORDS_SAMPLED))
        return self._share_given(former.read(sample)) > 0 and self._share_given(former.read()) > 0.5

    def _share_given(self, pages: Mapping[str, Page]) -> float:
        had = given = 0
        for word in filter(self._covers, pages):
            images = {claim.image for claim in pages[word].claims} - {NO_IMAGE}
            had += len(images)
            given += len(images & {claim.image for claim in unpacked(self._given.get(word, b""))})
        return given / max(had, 1)

    def _edit(
        self,
        words: Sequence[str],
        pages: Mapping[str, Page],
        noted: Mapping[str, bytes],
        catalogue: Catalogue,
    ) -> None:
        writer, language = self._run.writer, self._run.language
        sync = self._run.options.sync and not self._result.unsynced
        going: list[tuple[str, bytes]] = []
        moved: dict[str, dict[bytes, Held]] = {}
        settled: dict[Ledger, dict[str, Page]] = defaultdict(dict)
        for step, some in enumerate(_steps(words)):
            writer.progress("Following edits", step * WORDS_PER_STEP, len(words))
            others = {other: found for other in self._others if (found := _claimed(other, some))}
            points, items = _held(catalogue, some), defaultdict[str, list[Item]](list)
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
                for stored in catalogue.points(_slots(catalogue, moved)):
                    changes.add(_repointed(stored, moved))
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
            for word, page in _claimed(ledger, None).items():
                claimed[word] += page.data
        return sum(
            len(set(hash_list(catalogue.hashes(slot))) - {c.image for c in unpacked(claimed[word])})
            for word, slot in catalogue.slots.items()
        )


def _steps(words: Sequence[str]) -> Iterator[Sequence[str]]:
    return (words[at : at + WORDS_PER_STEP] for at in range(0, len(words), WORDS_PER_STEP))


def _claimed(ledger: Ledger, words: Sequence[str] | None) -> dict[str, Page]:
    """Another source's claims, with those of any run of it that has not finished."""
    pages, wanted = ledger.read(words), None if words is None else set(words)
    for note in ledger.notes().values():
        for word in note.keys() if wanted is None else note.keys() & wanted:
            pages[word] = Page(data=pages.get(word, Page()).data + note[word])
    return pages


def _size(catalogue: Catalogue, word: str) -> int:
    return int(catalogue.sizes[catalogue.slots[word]]) if word in catalogue.slots else 0


def _slots(catalogue: Catalogue, words: Iterable[str]) -> Ints:
    return np.array(sorted(catalogue.slots[w] for w in words if w in catalogue.slots), np.int64)


def _held(catalogue: Catalogue, words: Sequence[str]) -> dict[str, dict[bytes, Held]]:
    held: dict[str, dict[bytes, Held]] = defaultdict(dict)
    for points in catalogue.points(_slots(catalogue, words)):
        columns = points.words, hash_list(points.hashes), points.origins, points.ranks.tolist()
        for word, image, origin, rank in zip(*columns, strict=True):
            held[word][image] = Held(origin, rank)
    return held


def _repointed(points: Points, moved: Mapping[str, Mapping[bytes, Held]]) -> Points:
    pairs = zip(points.words, hash_list(points.hashes), strict=True)
    found = {
        row: moved[word][image] for row, (word, image) in enumerate(pairs) if image in moved[word]
    }
    return replace(
        points[np.array(list(found), np.int64)],
        origins=texts([held.origin for held in found.values()]),
        ranks=np.array([held.rank for held in found.values()], np.int64),
    )
