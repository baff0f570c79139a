"""Results as JSON fields, named alike by the command line and the web API."""

from dataclasses import is_dataclass
from typing import Any

NAMES = {"source": "from", "target": "to"}


def fields_of(result: Any) -> Any:
    if isinstance(result, tuple | list):
        return list(map(fields_of, result))
    if isinstance(result, dict):
        return {key: fields_of(value) for key, value in result.items()}
    if is_dataclass(result):
        return {NAMES.get(name, name): fields_of(value) for name, value in vars(result).items()}
    return result
