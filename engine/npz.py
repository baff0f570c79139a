"""A model as bytes: plain arrays and a JSON description, with nothing pickled."""

import io
import json
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from index_config.errors import IndexFormatError

Arrays = dict[str, NDArray[Any]]


def bundle(about: Mapping[str, object], arrays: Mapping[str, NDArray[Any]]) -> bytes:
    described = np.frombuffer(json.dumps(about).encode(), np.uint8)
    contents: dict[str, Any] = {"about": described, **arrays}
    np.savez(saved := io.BytesIO(), **contents)
    return saved.getvalue()


def unbundle(data: bytes | None, name: str) -> tuple[dict[str, Any], Arrays]:
    try:
        with np.load(io.BytesIO(data or b""), allow_pickle=False) as stored:
            arrays = dict(stored)
        return json.loads(arrays.pop("about").tobytes()), arrays
    except (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile):
        raise IndexFormatError(
            f"The index's {name} is missing or damaged: train it again."
        ) from None
