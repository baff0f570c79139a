"""Opening Parquet files, and the names that Hugging Face gives to their class numbers."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from index_config.errors import InputError


@contextmanager
def open_parquet(path: Path) -> Iterator[Any]:
    try:
        # Buffered reads keep memory flat however large a row group is.
        with (
            path.open("rb") as raw,
            pq.ParquetFile(raw, buffer_size=1 << 20, pre_buffer=False) as file,
        ):
            yield file
    except (OSError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise InputError(f"Cannot read {path} as Parquet: {cause}") from None


def class_names(file: Any, column: str) -> dict[int, str] | None:
    """The name of each number, if the column is a `ClassLabel`."""
    with suppress(LookupError, TypeError, ValueError):
        feature = json.loads(file.schema_arrow.metadata[b"huggingface"])["info"]["features"][column]
        return dict(enumerate(map(str, feature["names"])))
    return None
