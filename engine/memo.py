"""Values that are costly to make, kept until what they were made from changes."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

Value = TypeVar("Value")


class Memo:
    def __init__(self) -> None:
        self._held: dict[Hashable, tuple[object, Any]] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def get(self, key: Hashable, make: Callable[[], Value], basis: object = None) -> Value:
        """The value kept under `key`, unless its `basis` was another."""
        if (held := self._held.get(key)) is None or held[0] != basis:
            # Threads that ask together wait for one of them to make it.
            with self._locks.setdefault(key, threading.Lock()):
                if (held := self._held.get(key)) is None or held[0] != basis:
                    held = self._held[key] = basis, make()
        return cast(Value, held[1])

    def __contains__(self, key: Hashable) -> bool:
        return key in self._held

    def clear(self) -> None:
        self._held.clear()
