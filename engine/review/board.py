"""The standings of a whole language, kept until their decisions change."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from operator import attrgetter
from typing import TypeVar

from engine.memo import Memo
from engine.results.reviews import Review, Standing
from engine.review.log import Log
from engine.review.standing import by_word, sense_standings
from engine.store.records import Records
from engine.store.versions import versions

BySense = Mapping[str, Standing]
Joined = TypeVar("Joined")


@dataclass(frozen=True)
class _Share:
    reviews: list[Review]
    standings: dict[str, BySense]
    translated: set[str]


class Board:
    """A decision makes it read again only the share of the words that the decision is in.

    Each answer is the same object for as long as nothing changes.
    """

    def __init__(self, records: Records, source: str) -> None:
        self._records, self._log, self._source = records, Log(records), source
        self._held = Memo()

    def standings(self, target: str) -> Mapping[str, BySense]:
        """By word and sense."""
        return self._joined(
            "standings",
            [target],
            lambda shares: dict(chain.from_iterable(each.standings.items() for each in shares)),
        )

    def reviews(self, *targets: str) -> Sequence[Review]:
        """Oldest first. Without targets, all."""
        return self._joined(
            "reviews",
            targets,
            lambda shares: sorted(chain(*(each.reviews for each in shares)), key=attrgetter("id")),
        )

    def translated(self) -> frozenset[str]:
        """The words that someone accepts a translation of, into any language."""
        return self._joined(
            "translated", [], lambda shares: frozenset(chain(*(each.translated for each in shares)))
        )

    def _joined(
        self, name: str, targets: Sequence[str], join: Callable[[list[_Share]], Joined]
    ) -> Joined:
        tokens = versions(self._records, self._source)
        state = {topic: tokens.get(topic) for topic in self._log.topics(self._source, *targets)}

        def joined() -> Joined:
            return join([self._held.get(t, partial(self._read, t), state[t]) for t in state])

        return self._held.get((name, *targets), joined, state)

    def _read(self, topic: str) -> _Share:
        reviews = self._log.of_topics([topic])
        words: dict[str, BySense] = {
            word: sense_standings(word, own) for word, own in by_word(reviews).items()
        }
        translated = {
            word
            for word, senses in words.items()
            if any(each.accepted or each.disputed for each in senses.values())
        }
        return _Share(reviews, words, translated)
