"""The rows of a study: each method on each index, and each outside table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from engine.methods.avgmax import AvgMax
from engine.methods.base import Method
from index_config.errors import InputError
from index_config.models import MODEL_PRESETS
from index_config.words import storable


@dataclass(frozen=True)
class System:
    """`index` is a place among the study's indexes. An outside table has no `model`."""

    name: str
    method: Method
    index: int = 0
    model: str | None = None


def own_systems(models: Mapping[str, str], methods: Sequence[Method]) -> list[System]:
    """`models` holds each index's, by its place."""
    names = [method.name for method in methods]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f'Two methods are called "{twice[0]}": give each a name of its own.')
    suffixes = [f" ({label})" for label in _labels(models)] if len(models) > 1 else [""]
    return [
        System(method.name + suffix, method, index, model)
        for index, (model, suffix) in enumerate(zip(models.values(), suffixes, strict=True))
        for method in methods
    ]


def baselines(system: System, systems: Sequence[System]) -> list[System]:
    """What it is tested against: the same method on the first index, and its own index's avgmax or
    else first method. An outside table is tested against every one of ours."""
    ours = [each for each in systems if each.model is not None]
    ours.sort(key=lambda each: (each.index, each.method.name != AvgMax.name))
    if system.model is None:
        return ours
    same_method = next(each for each in ours if each.method is system.method)
    same_index = next(each for each in ours if each.index == system.index)
    return [each for each in (same_method, same_index) if each is not system]


def _labels(models: Mapping[str, str]) -> list[str]:
    """The shortest names that tell the indexes apart: their models', or else their own."""
    presets = {model: name for name, model in MODEL_PRESETS.items()}
    short = [presets.get(model) or model.rpartition("/")[2] for model in models.values()]
    own = [storable(PurePath(place).name) for place in models]
    for labels in (short, list(models.values()), own):
        if len(set(labels)) == len(labels):
            return labels
    return [f"index {number}" for number in range(1, len(models) + 1)]
