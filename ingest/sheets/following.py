"""Making entries follow their sheet, without undoing what people have done since.

An entry remembers what the sheet last said of it. Only what the sheet has changed since then is
changed, so a gloss that a reviewer took back, or a picture that they moved, stays as they left it.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import count, product
from typing import Any

from engine.entries.store import StoredEntry, StoredSense, sense_id
from engine.results.entries import FIRST_SENSE
from engine.results.reviews import Review, Verdict
from engine.review.log import stamped
from index_config.matching import Spellings
from ingest.sheets.reading import SheetSense


@dataclass(frozen=True)
class Said:
    """What a sheet said of one sense. A gloss is its language, its text and its decision's id."""

    id: str
    label: str = ""
    part_of_speech: str = ""
    glosses: Sequence[Sequence[str]] = ()
    pictures: Sequence[str] = ()
    fingerprint: str = ""


def remembered(memory: Mapping[str, Any] | None) -> list[Said]:
    return [Said(**each) for each in memory["senses"]] if memory else []


def removed(entry: StoredEntry, before: Sequence[Said]) -> set[str]:
    """The fingerprints of senses that a person removed. They stay out until their rows change."""
    return {each.fingerprint for each in before if not entry.sense(each.id)}


@dataclass
class WordEdit:
    """One word: its `entry`, its indexed `pictures` and its `reviews`, and what the sheet said
    the entry, and fills the lists of decisions to store and to delete."""

    template: Review
    entry: StoredEntry
    pictures: Sequence[str]
    reviews: Sequence[Review]
    before: Sequence[Said]
    added: list[Review] = field(default_factory=list)
    withdrawn: list[Review] = field(default_factory=list)

    def follow(self, senses: Sequence[tuple[SheetSense, Sequence[str]]]) -> list[dict[str, Any]]:
        """For the sheet's senses, each with its content hashes. Returns what to remember."""
        gone = removed(self.entry, self.before)
        kept_out = [Said("", fingerprint=s.fingerprint) for s, _ in senses if s.fingerprint in gone]
        senses = [each for each in senses if each[0].fingerprint not in gone]
        before = {each.id: each for each in self.before if self.entry.sense(each.id)}
        if not self.entry.senses and self._has_content():
            self.entry = self.entry.restored()
        if self.entry.senses:
            # So that no picture changes its sense because another sense becomes the first.
            shown = zip(self.entry.senses, self.entry.shown(self.pictures), strict=True)
            self._set([replace(each, pictures=now.pictures) for each, now in shown])
        ids = self._matched(senses, before)
        now = [
            self._edited(own, sense, images, before.get(own))
            for own, (sense, images) in zip(ids, senses, strict=True)
        ]
        self._place_pictures(now, list(before.values()))
        if ids != [each for each in before if each in ids]:
            order = iter(ids)
            by_id = {each.id: each for each in self.entry.senses}
            self._set([by_id[next(order) if each in ids else each] for each in by_id])
        current = {gloss[2] for each in now for gloss in each.glosses}
        stale = {gloss[2] for each in before.values() for gloss in each.glosses} - current
        self.withdrawn = [each for each in self.reviews if each.id in stale]
        waiting = [each for own, each in before.items() if own not in ids and self._lingers(own)]
        waiting = [replace(each, glosses=(), fingerprint="") for each in waiting]
        return [asdict(each) for each in (*now, *waiting, *kept_out)]

    def _has_content(self) -> bool:
        return bool(self.pictures) or any(each.translation for each in self.reviews)

    def _set(self, senses: Sequence[StoredSense]) -> None:
        self.entry = replace(self.entry, senses=tuple(senses))

    def _matched(
        self, senses: Sequence[tuple[SheetSense, Sequence[str]]], before: Mapping[str, Said]
    ) -> list[str]:
        """The id of each sense: the likest that the entry has, or else a new one."""
        held = {each.id: each for each in self.entry.senses}
        places = {own: at for at, own in enumerate(before or held)}
        glosses = defaultdict(set)
        for each in self.reviews:
            if each.verdict in (Verdict.ACCEPTED, Verdict.CORRECTED):
                glosses[each.sense].add(
                    (each.target, (each.correction or each.translation).casefold())
                )
        for own, said in before.items():
            glosses[own] = {(code, text.casefold()) for code, text, _ in said.glosses}

        def likeness(at: int, own: str) -> tuple[bool, ...]:
            (sense, images), known = senses[at], before.get(own) or held[own]
            typed = {(code, text.casefold()) for code, text in sense.glosses}
            # A place shows nothing once a row has come or gone, unless the sense is still bare.
            steady = len(senses) == len(places) or not glosses[own]
            return (
                not typed.isdisjoint(glosses[own]),
                not set(images).isdisjoint(known.pictures),
                bool(sense.label) and sense.label == known.label,
                steady and places.get(own) == at,
            )

        ids: dict[int, str] = {}
        pairs = {pair: likeness(*pair) for pair in product(range(len(senses)), held)}
        for at, own in sorted(pairs, key=pairs.__getitem__, reverse=True):
            if any(pairs[at, own]) and at not in ids and own not in ids.values():
                ids[at] = own
        taken = {*held, *(each.id for each in self.before), *(r.sense for r in self.reviews)}
        # Made from the word, so that a run which is repeated after an interruption makes the same.
        fresh = (
            sense_id(f"{self.template.word} {n}") if n else FIRST_SENSE for n in count(bool(held))
        )
        unused = (each for each in fresh if each not in taken)
        return [ids.get(at) or next(unused) for at in range(len(senses))]

    def _edited(
        self, own: str, sense: SheetSense, images: Sequence[str], before: Said | None
    ) -> Said:
        stored, was = self.entry.sense(own) or StoredSense(own), before or Said(own)
        if sense.label != was.label:
            stored = replace(stored, label=sense.label)
        if sense.part_of_speech != was.part_of_speech:
            stored = replace(stored, part_of_speech=sense.part_of_speech)
        self.entry = self.entry.with_sense(stored)
        known = {(code, text): key for code, text, key in was.glosses}
        glosses = [(*each, known.get(each) or self._accepted(own, *each)) for each in sense.glosses]
        return Said(own, sense.label, sense.part_of_speech, glosses, images, sense.fingerprint)

    def _accepted(self, sense: str, target: str, text: str) -> str:
        earlier = [r for r in (*self.reviews, *self.added) if r.target == target]
        own = [each for each in earlier if each.sense == sense]
        people = {w for r in own if not r.from_sheet for w in (r.translation, r.correction) if w}
        text = next(iter(Spellings(people, target).matching(text)), text)
        for each in own:
            if each.from_sheet and (each.reviewer, each.translation) == (
                self.template.reviewer,
                text,
            ):
                return each.id
        draft = replace(self.template, sense=sense, target=target, translation=text)
        self.added.append(review := stamped(draft, earlier))
        return review.id

    def _place_pictures(self, now: Sequence[Said], before: Sequence[Said]) -> None:
        """Those that the sheet has given to other senses than it did."""
        moved: dict[str, set[str]] = {}
        for image in (image for each in now for image in each.pictures):
            wanted, had = ({s.id for s in side if image in s.pictures} for side in (now, before))
            moved |= {image: wanted} if wanted != had else {}
        self._set(
            [
                replace(
                    each,
                    pictures=(
                        *(image for image in each.pictures if image not in moved),
                        *(image for image, wanted in moved.items() if each.id in wanted),
                    ),
                )
                for each in self.entry.senses
            ]
        )

    def _lingers(self, own: str) -> bool:
        """Drop a sense that has left the sheet, unless it has pictures or others' decisions."""
        staying = (each for each in self.reviews if each not in self.withdrawn)
        if any(each.sense == own and each.translation for each in staying):
            return False
        stored = self.entry.sense(own)
        if stored and not set(stored.pictures).isdisjoint(self.pictures):
            return True
        self.entry = self.entry.without_sense(own)
        return False
