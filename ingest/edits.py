"""What a source's edits mean for one word: which pictures go, and which item stands for each."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from engine.embed.images.decode import read_image_file
from engine.lookup.credits import web_link
from engine.results.items import Item, Status
from engine.store.ledger import NO_IMAGE, Claim, Ledger, digest
from index_config.errors import UnreadableImageError
from index_config.schema import content_hash
from ingest.held import Held
from ingest.record import is_known_by_content

NO_CREDIT = digest("\0\0")


@dataclass(frozen=True)
class WordState:
    """`given` is what this run found, `settled` what the last one to finish did, and `noted` what
    interrupted ones added. `items` are the word's statuses, with this run's among them.

    If the word was read `whole`, what is not given has left the source. Its claims are
    `inherited` if the source is only inferred to be one that has moved.
    """

    given: set[Claim]
    settled: set[Claim]
    noted: set[Claim]
    others: Mapping[Ledger, set[Claim]]
    points: Mapping[bytes, Held]
    items: Sequence[Item]
    whole: bool
    inherited: bool


@dataclass
class Edits:
    """`replaced` and `left` are pictures. Those that have left go only under `sync`."""

    claims: set[Claim] = field(default_factory=set)
    others: dict[Ledger, set[Claim]] = field(default_factory=dict)
    replaced: set[bytes] = field(default_factory=set)
    left: set[bytes] = field(default_factory=set)
    moved: dict[bytes, Held] = field(default_factory=dict)
    recredited: set[bytes] = field(default_factory=set)
    revised: list[Item] = field(default_factory=list)
    shared: list[Item] = field(default_factory=list)
    forgotten: list[Item] = field(default_factory=list)


class Editor:
    """`inside` says whether an origin that no source has claimed can only be this one's."""

    def __init__(
        self, ledger: Ledger, state: WordState, inside: Callable[[str], bool], sync: bool
    ) -> None:
        self._ledger, self._state, self._inside, self._sync = ledger, state, inside, sync
        self._key, self._points = ledger.key, state.points
        self._listed = {claim.key for claim in state.given}
        self._read = {claim.key for claim in state.given if claim.image != NO_IMAGE}
        self._images = {claim.image for claim in state.given} - {NO_IMAGE}
        self._edits = Edits()
        self._others = {each: self._corrected(each, old) for each, old in state.others.items()}
        self._theirs = {each: {c[:2] for c in own} for each, own in self._others.items()}
        self._old = state.settled | state.noted
        self._old |= self._unclaimed()
        self._now = self._carried()
        gained = self._images - {claim.image for claim in state.settled}
        self._new_ranks = {claim.rank for claim in state.given if claim.image in gained}
        self._own = {claim[:2] for claim in self._old | self._now}

    def edits(self) -> Edits:
        edits, points = self._edits, self._points
        given = {claim.image for claim in self._now}
        theirs = {claim.image for claims in self._others.values() for claim in claims}
        at_stake = {
            claim.image
            for claim in self._old
            if claim.image in points and self._is_own(claim.image)
        }
        at_stake -= given | theirs
        absent = {c for c in self._old if c.key not in self._listed and not self._succeeded(c)}
        edits.replaced = at_stake - {claim.image for claim in absent}
        if self._state.whole:
            edits.left = at_stake - edits.replaced
            absent = {claim for claim in absent if claim.image in edits.left and not self._sync}
        edits.claims = self._now | absent
        self._restate(points.keys() - edits.replaced - (edits.left if self._sync else set()))
        return edits

    def _corrected(self, other: Ledger, claims: set[Claim]) -> set[Claim]:
        """A file that has changed has changed for every source that names it."""
        read = {
            other.key(item.origin): item
            for item in self._state.items
            if item.content_hash and self._key(item.origin) in self._read
        }
        current = {
            claim._replace(image=_image(item))
            if (item := read.get(claim.key))
            and claim.image not in (NO_IMAGE, _image(item))
            and _on_disk(item.origin) == _image(item)
            else claim
            for claim in claims
        }
        if current != claims:
            self._edits.others[other] = current
        return current

    def _unclaimed(self) -> set[Claim]:
        """Claims on what is plainly this source's, though stored before sources were recorded."""
        stored = [(held.origin, image, held.rank) for image, held in self._points.items()]
        stored += [(item.origin, _image(item), item.rank) for item in self._state.items]
        known = {claim[:2] for claim in self._old | self._state.given}
        return {
            Claim(key, image, rank, NO_CREDIT)
            for origin, image, rank in stored
            if (key := self._key(origin), image) not in known
            and not self._is_anothers(origin, image)
            and (
                self._key(web_link(origin) or origin) in self._listed
                or self._inside(origin)
                or (image in self._images and _is_lost_file(origin))
            )
        }

    def _carried(self) -> set[Claim]:
        """The claims given. An item that gave no picture this time keeps the one that it had."""
        had = {claim.key: claim.image for claim in sorted(self._old) if claim.image in self._points}
        return {
            claim if claim.key in self._read else claim._replace(image=had.get(claim.key, NO_IMAGE))
            for claim in self._state.given
        }

    def _succeeded(self, claim: Claim) -> bool:
        """Whether a new picture has taken the rank of one that is known by its content alone."""
        held = self._points.get(claim.image)
        certain = self._state.whole and not self._state.inherited
        if not (held and certain and is_known_by_content(held.origin, claim.image)):
            return False
        return claim.rank in self._new_ranks

    def _is_own(self, image: bytes) -> bool:
        origin = self._points[image].origin
        return (self._key(origin), image) in self._own or origin == self._ledger.name

    def _is_anothers(self, origin: str, image: bytes) -> bool:
        return any((other.key(origin), image) in pairs for other, pairs in self._theirs.items())

    def _restate(self, staying: set[bytes]) -> None:
        """Give each picture of this source its best item, and bring the statuses into line."""
        edits = self._edits
        keys, had = {claim.key for claim in edits.claims}, {claim.key for claim in self._old}
        items, going = [], self._points.keys() - staying
        for item in self._state.items:
            key = self._key(item.origin)
            # The status of a picture that goes is dropped with it.
            if _image(item) in going:
                continue
            lapsed = key in had and key not in keys
            if lapsed and not self._is_anothers(item.origin, _image(item)):
                edits.forgotten.append(item)
            else:
                items.append(item)
        # After a move an item has a status in both places, and the later is the present one.
        latest = {self._key(item.origin): item for item in items}
        present = {
            (self._key(item.origin), _image(item)): item for item in items if item.is_indexed
        }
        best = {c.image: c for c in sorted(self._now, key=_order, reverse=True) if c[:2] in present}
        spare = {image: item for (_, image), item in present.items()}
        holders = {}
        for image in filter(self._is_own, staying):
            holders[image] = held = self._holder(image, best.get(image), present, spare.get(image))
            if held != self._points[image]:
                edits.moved[image] = held

        before = {claim[:2]: claim.credit for claim in self._state.settled}
        credits = {claim[:2]: claim.credit for claim in self._now}
        for item in items:
            key, image = self._key(item.origin), _image(item)
            holder = holders.get(image) or self._points.get(image)
            stands = holder is not None and holder.origin == item.origin
            superseded = key in self._listed and latest[key] is not item and not stands
            if superseded and not self._is_anothers(item.origin, image):
                edits.forgotten.append(item)
                continue
            revised, credit = item, credits.get((key, image))
            if holder and item.is_indexed and image in staying:
                status = Status.STORED if stands else Status.DUPLICATE
                rank = holder.rank if stands else item.rank
                revised = replace(item, status=status.value, rank=rank)
            changed = credit is not None and before.get((key, image), credit) != credit
            changed &= credit != NO_CREDIT or not self._state.inherited
            if changed and credit == NO_CREDIT:
                revised = replace(revised, page_url="", licence="", author="")
            if revised != item:
                edits.revised.append(revised)
            # A credit that this run did not give may be out of date here, on a server's worker.
            current = credit not in (None, NO_CREDIT) or revised.status != item.status
            if stands and image in staying and (changed or (current and any(revised.credit))):
                edits.shared.append(revised)
                edits.recredited |= {image} if changed else set()

    def _holder(
        self,
        image: bytes,
        best: Claim | None,
        present: Mapping[tuple[bytes, bytes], Item],
        spare: Item | None,
    ) -> Held:
        held = self._points[image]
        if best:
            return Held(present[best[:2]].origin, best.rank)
        key = self._key(held.origin)
        still_named = any(claim[:2] == (key, image) for claim in self._edits.claims)
        if still_named or self._is_anothers(held.origin, image):
            return held
        if spare:
            return Held(spare.origin, spare.rank)
        # On a server, the statuses of the source that still has it may be another worker's.
        heirs = (o for o, claims in self._others.items() if any(c.image == image for c in claims))
        return Held(next((each.name for each in heirs), held.origin), held.rank)


def _order(claim: Claim) -> tuple[int, bytes]:
    return claim.rank, claim.key


def _image(item: Item) -> bytes:
    return bytes.fromhex(item.content_hash) or NO_IMAGE


def _is_lost_file(origin: str) -> bool:
    places = origin, origin.partition("#")[0]
    return Path(origin).is_absolute() and not any(map(os.path.lexists, places))


def _on_disk(origin: str) -> bytes | None:
    with suppress(UnreadableImageError):
        return content_hash(read_image_file(Path(origin))) if Path(origin).is_absolute() else None
    return None
