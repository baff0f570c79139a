"""Means over groups of languages."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np

from engine.evaluation.results import Accuracy, Average, Evaluation
from engine.evaluation.statistics import mean_accuracy

Item = TypeVar("Item")


def averages(
    evaluations: Sequence[Evaluation], groups: Mapping[str, Collection[str]]
) -> Iterator[Average]:
    for group, languages in groups.items():
        members = [each for each in evaluations if each.source in languages]
        for system, parts in grouped(members, lambda each: each.system).items():
            yield Average(
                **vars(mean_accuracy(parts)),
                method=parts[0].method,
                model=parts[0].model,
                system=system,
                group=group,
                languages=tuple(part.source for part in parts),
                words=sum(part.words for part in parts),
                coverage=float(np.mean([part.coverage for part in parts])),
                answered=sum(part.answered for part in parts),
                protocol=parts[0].protocol,
                breakdowns={
                    kind: _mean_parts([part.breakdowns[kind] for part in parts])
                    for kind in parts[0].breakdowns
                },
            )


def _mean_parts(languages: Sequence[Mapping[str, Accuracy]]) -> dict[str, Accuracy]:
    """The parts that every language has, so that all of a group's means cover the same ones."""
    common = [name for name in languages[0] if all(name in each for each in languages)]
    return {name: mean_accuracy([each[name] for each in languages]) for name in common}


def most_concrete(
    rated: Iterable[tuple[float, str, Item]], percents: Iterable[int]
) -> dict[str, list[Item]]:
    """For each share, such as "10%", the most concrete of (concreteness, word, item)."""
    ordered = [item for _, _, item in sorted(rated, key=lambda each: (-each[0], each[1]))]
    return {
        f"{percent}%": ordered[: math.ceil(len(ordered) * percent / 100)] for percent in percents
    }


def grouped(items: Sequence[Item], key: Callable[[Item], str]) -> dict[str, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups
