"""The standings of a whole language, kept until their decisions change."""

from collections.abc import Mapping
from functools import partial

from engine.memo import Memo
from engine.results.reviews import Standing
from engine.review.log import Log
from engine.review.standing import by_word, sense_standings
from engine.store.records import Records
from engine.store.versions import versions

BySense = Mapping[str, Standing]


class Board:
    """A decision makes it read again only the share of the words that the decision is in."""

    def __init__(self, records: Records, source: str) -> None:
        self._records, self._log, self._source = records, Log(records), source
        self._held = Memo()

    def standings(self, target: str) -> Mapping[str, BySense]:
        """By word and sense. It is the same object for as long as nothing changes."""
        shares = self._shares(target)

        def joined() -> dict[str, BySense]:
            return {word: own for each in shares for word, own in self._share(*each)[0].items()}

        return self._held.get(target, joined, shares)

    def translated(self) -> frozenset[str]:
        """The words that someone accepts a translation of, into any language."""
        shares = [each for each in self._shares() if each[0].split("/")[2]]
        return self._held.get(
            None, lambda: frozenset().union(*(self._share(*each)[1] for each in shares)), shares
        )

    def _shares(self, *targets: str) -> list[tuple[str, bytes | None]]:
        tokens = versions(self._records, self._source)
        return [(topic, tokens.get(topic)) for topic in self._log.topics(self._source, *targets)]

    def _share(self, topic: str, token: bytes | None) -> tuple[dict[str, BySense], set[str]]:
        return self._held.get(topic, partial(self._read, topic), token)

    def _read(self, topic: str) -> tuple[dict[str, BySense], set[str]]:
        reviews = by_word(self._log.of_topics([topic]))
        words: dict[str, BySense] = {w: sense_standings(w, own) for w, own in reviews.items()}
        return words, {
            word
            for word, senses in words.items()
            if any(each.accepted or each.disputed for each in senses.values())
        }
