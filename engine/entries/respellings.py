"""The spellings that renamed words had, which their folders and sheets may still use."""

import json

from engine.store.records import Records
from index_config.errors import DamageError

PREFIX = "respelling"


class Respellings:
    def __init__(self, records: Records, language: str) -> None:
        self._records, self._topic = records, f"{PREFIX}/{language}"

    def read(self) -> dict[str, str]:
        """Each former spelling, and the word's present one."""
        try:
            return {old: json.loads(new) for old, new in self._records.scan(self._topic).items()}
        except (ValueError, TypeError):
            raise DamageError("A stored entry is damaged") from None

    def note(self, old: str, new: str) -> None:
        known = self.read()
        changed = {each: new for each, now in known.items() if now == old}
        # If another word had this spelling first, it is that word's pictures that are filed so.
        changed |= {} if old in known else {old: new}
        values = {each: json.dumps(new).encode() for each in changed if each != new}
        self._records.put(self._topic, values)
        self._records.delete(self._topic, changed.keys() & {new})

    def forget(self, word: str) -> None:
        former = [old for old, now in self.read().items() if now == word]
        self._records.delete(self._topic, former)
