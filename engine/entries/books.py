"""What a dictionary's maker has said of the book, and the ids that its exports have used."""

import json
from collections.abc import Mapping

from engine.store.records import Records
from index_config.errors import DamageError

PREFIX = "book"


class BookRecords:
    """One language's `part`, "settings" or "ids": a text for each key."""

    def __init__(self, records: Records, language: str, part: str) -> None:
        self._records, self._topic = records, f"{PREFIX}/{language}/{part}"

    def read(self) -> dict[str, str]:
        try:
            return {key: json.loads(each) for key, each in self._records.scan(self._topic).items()}
        except (ValueError, TypeError):
            raise DamageError("A stored setting of a book is damaged") from None

    def write(self, values: Mapping[str, str]) -> None:
        encoded = {key: json.dumps(each).encode() for key, each in values.items()}
        if encoded:
            self._records.put(self._topic, encoded)
