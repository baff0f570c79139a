"""The choices that a lookup offers."""

from enum import StrEnum
from typing import TypeVar

from index_config.errors import InputError

Choice = TypeVar("Choice", bound=StrEnum)


class Search(StrEnum):
    AUTO = "auto"
    NEIGHBOURS = "neighbours"
    SCAN = "scan"
    GPU = "gpu"


def choose(kind: type[Choice], value: str) -> Choice:
    try:
        return kind(value)
    except ValueError:
        raise InputError(
            f'"{value}" is no choice of {kind.__name__.lower()}: use {" or ".join(kind)}.'
        ) from None


def check_limits(k: int, min_concreteness: float | None) -> None:
    if k < 1:
        raise InputError(f"k must be at least 1, not {k}.")
    if min_concreteness is not None and not 0 <= min_concreteness <= 5:
        raise InputError(f"Concreteness runs from 1 to 5, so {min_concreteness} is no minimum.")
