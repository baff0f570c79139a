"""Who has which word open, so that people who review at once are given different words."""

import threading
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass

SECONDS_HELD = 30


@dataclass(frozen=True)
class Seat:
    """One open page. `pair` is its languages' codes."""

    id: str
    reviewer: str
    pair: tuple[str, str]


class Seats:
    """A page that has not been heard from for a while gives up its word."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._lock = clock, threading.RLock()
        self._held: dict[str, tuple[Seat, str, float]] = {}

    def take(self, seat: Seat, choose: Callable[[Collection[str]], str]) -> str:
        """Hold the word that `choose` picks, given those that others hold."""
        with self._lock:
            word = choose({word for _, word in self._others(seat)})
            self.hold(seat, word)
            return word

    def hold(self, seat: Seat, word: str) -> list[str]:
        """Hold `word`, or nothing if it is empty, and name the other people who have it open."""
        with self._lock:
            self._held.pop(seat.id, None)
            if word:
                self._held[seat.id] = seat, word, self._clock() + SECONDS_HELD
            present = {other.reviewer for other, own in self._others(seat) if own == word}
            return sorted(present - {seat.reviewer})

    def _others(self, seat: Seat) -> list[tuple[Seat, str]]:
        now = self._clock()
        self._held = {key: held for key, held in self._held.items() if held[2] > now}
        return [
            (other, word)
            for other, word, _ in self._held.values()
            if other.pair == seat.pair and other.id != seat.id
        ]
