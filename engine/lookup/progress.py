"""How far the review of a language pair has come."""

from collections.abc import Collection, Mapping
from itertools import islice

from engine.lookup.browse import word_list
from engine.lookup.headwords import Headwords
from engine.results.reviews import ReviewProgress
from engine.review.board import BySense


def review_progress(
    entries: Headwords,
    judged: Mapping[str, BySense],
    pictures: Mapping[str, BySense],
    after: str,
    skip: Collection[str],
    k: int,
) -> ReviewProgress:
    def tally() -> Tally:
        return Tally(entries, judged, pictures)

    held = entries.derived.get(Tally, tally, (entries, judged, pictures))
    words = word_list(entries).by_concreteness
    at = next(map(words.index, entries.spellings.matching(after)), None) if after else None
    turn, passed = words if at is None else words[at + 1 :] + words[:at], set(skip)
    waiting = (word for word in turn if word not in held.done and word not in passed)
    return ReviewProgress(
        words=len(words),
        reviewed=len(held.done),
        translated=held.translated,
        waiting=tuple(islice(waiting, k)),
        senses=held.senses,
        senses_reviewed=held.senses_done,
        disputes=len(held.disputed),
        disputed=tuple(
            islice(filter(held.disputed.__contains__, words), min(k, len(held.disputed)))
        ),
    )


class Tally:
    def __init__(
        self, entries: Headwords, judged: Mapping[str, BySense], pictures: Mapping[str, BySense]
    ) -> None:
        self.senses = entries.sense_count
        self.translated = self.senses_done = 0
        self.done: set[str] = set()
        self.disputed = {
            word
            for word, own in pictures.items()
            if (disputed := own[""].disputed_pictures)
            and not set(disputed).isdisjoint(entries.pictures(word))
        }
        for word, own in judged.items():
            if word in entries:
                senses = entries.stored(word).senses
                found = [own[each.id] for each in senses if each.id in own]
                done = sum(each.is_done for each in found)
                self.senses_done += done
                self.translated += any(each.accepted for each in found)
                if done == len(senses):
                    self.done.add(word)
                elif any(each.disputed for each in found):
                    self.disputed.add(word)
