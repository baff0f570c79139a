"""What every source yields."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Halves, to_halves, unit_rows
from engine.results.items import Status
from index_config.errors import InputError
from index_config.schema import content_hash


@dataclass(frozen=True, slots=True)
class Url:
    """An address to fetch. Only one that the user gave is `trusted` to be a private host."""

    address: str
    trusted: bool = False


@dataclass(frozen=True, slots=True)
class Embedded:
    """An image that is already a unit vector."""

    content_hash: bytes
    vector: Halves

    @classmethod
    def of(cls, values: ArrayLike) -> Self:
        """From any finite vector that is not zero."""
        vector = np.asarray(values, np.float32)
        if vector.ndim != 1 or not vector.any() or not np.isfinite(vector).all():
            raise InputError("A vector is one row of finite numbers, not all of them zero.")
        return cls(content_hash(vector.tobytes()), to_halves(unit_rows(vector[None]))[0])


@dataclass(frozen=True, slots=True)
class Unusable:
    """An item that gives no image, and why. A `retryable` one is tried again by the next run.

    One that is `incomplete` stands for a part of the source that could not be read. One that
    `obscures` may stand for images that its word, or without a word any word, still has.
    """

    cause: str
    status: Status = Status.FAILED
    retryable: bool = False
    incomplete: bool = False
    obscures: bool = False
    content_hash: bytes = b""


@dataclass(frozen=True, slots=True)
class Credit:
    page_url: str = ""
    licence: str = ""
    author: str = ""


NO_CREDIT = Credit()


@dataclass(frozen=True, slots=True)
class Record:
    """One image of one word. Without a `rank`, it takes its place among the word's records.

    `origin` says where the image is, and tells it from the word's others: if a later run gives
    another image for the same origin, that one replaces it.
    `page` is what the language filter judges: the text or the address of the image's page.
    """

    word: str
    origin: str
    content: Path | bytes | Url | Embedded | Unusable
    rank: int | None = None
    page: str | Url | Unusable | None = None
    credit: Credit = NO_CREDIT


def content_origin(place: str, image: bytes) -> str:
    """The origin of an image that has no name. Its row would change with each row above it."""
    return f"{place}#{image[:6].hex()}"


def is_known_by_content(origin: str, image: bytes) -> bool:
    return origin.endswith(content_origin("", image))
