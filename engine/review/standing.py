"""What a run of decisions comes to.

Each reviewer's latest verdict on a thing counts. If they agree it stands, and if they differ the
thing is disputed: neither accepted nor rejected, neither good nor bad.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from engine.results.entries import FIRST_SENSE
from engine.results.reviews import Opinion, Review, Standing, Verdict

_LISTS = Verdict.ACCEPTED, Verdict.REJECTED, Verdict.GOOD, Verdict.BAD


class Thing(NamedTuple):
    """A picture is judged for its word, and keeps the verdict in whichever sense it is."""

    sense: str
    translation: str
    content_hash: str


def opinions(reviews: Sequence[Review]) -> dict[Thing, list[Opinion]]:
    """From one word's decisions in one language pair, oldest first."""
    corrections = {_corrected(each): each for each in reviews if each.correction}
    held: dict[Thing, dict[tuple[str, bool], Opinion]] = defaultdict(dict)
    for each in reviews:
        for thing, verdict in _verdicts(each):
            replaced = each.correction and corrections[_corrected(each)] is not each
            if replaced and verdict == Verdict.ACCEPTED:
                continue
            said = held[thing]
            for name, from_sheet in list(said):
                # A sheet cannot answer, so a person who comes later overrules it.
                overruled = from_sheet and not each.from_sheet
                if (each.settles or overruled) and said[name, from_sheet].verdict != verdict:
                    del said[name, from_sheet]
            said[each.reviewer, each.from_sheet] = Opinion(
                thing.translation,
                thing.content_hash,
                each.reviewer,
                verdict,
                each.id,
                each.from_sheet,
            )
    return {thing: list(said.values()) for thing, said in held.items()}


def repeated(review: Review, earlier: Sequence[Review]) -> Review | None:
    """The reviewer's decision that this one says again, if it would change nothing."""

    def said(reviews: Sequence[Review]) -> set[tuple[Thing, str, str]]:
        found = opinions(reviews).items()
        return {(thing, each.reviewer, each.verdict) for thing, own in found for each in own}

    verdicts = list(_verdicts(review))
    subject = verdicts[0][0]
    for each in reversed(earlier):
        same_person = (each.reviewer, each.from_sheet) == (review.reviewer, review.from_sheet)
        if same_person and subject in dict(_verdicts(each)):
            same = list(_verdicts(each)) == verdicts and said(earlier) == said([*earlier, review])
            return each if same else None
    return None


def sense_standings(word: str, reviews: Sequence[Review]) -> dict[str, Standing]:
    """By sense, from one word's decisions. Pictures are under the sense "", having none."""
    senses: dict[str, list[list[Opinion]]] = defaultdict(list)
    for thing, said in opinions(reviews).items():
        senses[thing.sense].append(said)
    return {sense: _standing(word, sense, own) for sense, own in senses.items()}


def standings(reviews: Iterable[Review]) -> dict[str, Standing]:
    """By word, with its senses taken together, from one language pair's decisions."""
    return {
        word: together(word, list(sense_standings(word, own).values()))
        for word, own in by_word(reviews).items()
    }


def by_word(reviews: Iterable[Review]) -> dict[str, list[Review]]:
    words = defaultdict(list)
    for each in reviews:
        words[each.word].append(each)
    return dict(words)


def together(word: str, senses: Sequence[Standing]) -> Standing:
    """What is right for one sense is not rejected for the word."""

    def listed(name: str, but: Sequence[str] = ()) -> tuple[str, ...]:
        things = (thing for each in senses for thing in getattr(each, name))
        return tuple(dict.fromkeys(thing for thing in things if thing not in but))

    accepted = listed("accepted")
    disputed = listed("disputed", accepted)
    ids = {each.sense for each in senses if each.sense} or {FIRST_SENSE}
    return Standing(
        word,
        accepted,
        listed("rejected", accepted + disputed),
        listed("good"),
        listed("bad"),
        disputed,
        listed("disputed_pictures"),
        ids.pop() if len(ids) == 1 else "",
        tuple(dict.fromkeys(opinion for each in senses for opinion in each.opinions)),
    )


def without_pictures(standing: Standing, pictures: Collection[str]) -> Standing:
    def kept(images: Sequence[str]) -> tuple[str, ...]:
        return tuple(image for image in images if image not in pictures)

    return replace(
        standing,
        good=kept(standing.good),
        bad=kept(standing.bad),
        disputed_pictures=kept(standing.disputed_pictures),
        opinions=tuple(each for each in standing.opinions if each.content_hash not in pictures),
    )


def _corrected(review: Review) -> tuple[str, str, str]:
    return review.reviewer, review.sense, review.translation


def _verdicts(review: Review) -> Iterator[tuple[Thing, str]]:
    if review.content_hash:
        yield Thing("", "", review.content_hash), review.verdict
    elif review.verdict == Verdict.CORRECTED:
        yield Thing(review.sense, review.translation, ""), Verdict.REJECTED.value
        yield Thing(review.sense, review.correction, ""), Verdict.ACCEPTED.value
    else:
        yield Thing(review.sense, review.translation, ""), review.verdict


def _standing(word: str, sense: str, things: Sequence[Sequence[Opinion]]) -> Standing:
    lists: dict[str, list[str]] = {verdict: [] for verdict in _LISTS}
    translations: list[str] = []
    pictures: list[str] = []
    for first, *others in things:
        disputed = translations if first.translation else pictures
        agreed = all(each.verdict == first.verdict for each in others)
        (lists[first.verdict] if agreed else disputed).append(
            first.translation or first.content_hash
        )
    accepted, rejected, good, bad = map(tuple, lists.values())
    said = tuple(opinion for each in things for opinion in each)
    return Standing(
        word, accepted, rejected, good, bad, tuple(translations), tuple(pictures), sense, said
    )
