"""Copies at print size of uploaded pictures, which have no original on disk."""

from collections import defaultdict
from collections.abc import Iterable

from engine.store.records import Records

PREFIX = "print"
PRINT_SIDE = 1600
"""Pixels on the longer side: 13.5 cm at 300 to the inch."""


class Prints:
    """JPEGs by content hash. A topic holds a share of them, so that one can be read whole."""

    def __init__(self, records: Records) -> None:
        self._records = records

    def get(self, image: str) -> bytes | None:
        return self._records.get(_topic(image), [image]).get(image)

    def put(self, image: str, jpeg: bytes) -> None:
        self._records.put(_topic(image), {image: jpeg})

    def discard(self, images: Iterable[str]) -> None:
        topics, shares = set(self._records.topics()), defaultdict(list)
        for image in images:
            if _topic(image) in topics:
                shares[_topic(image)].append(image)
        for topic, some in shares.items():
            self._records.delete(topic, some)


def _topic(image: str) -> str:
    return f"{PREFIX}/{image[:2]}"
