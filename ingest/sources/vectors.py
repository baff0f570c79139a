"""A Parquet file of vectors that were computed elsewhere."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from engine.arrays import to_halves, unit_rows
from engine.files.table import find_columns
from index_config import schema
from index_config.errors import InputError, ModelError
from index_config.models import resolve_model
from index_config.schema import CONTENT_HASH, ORIGIN, RANK, VECTOR, WORD
from ingest.options import Options
from ingest.pipeline import Source
from ingest.record import Embedded, Record
from ingest.run import Run

ROWS_PER_READ = 1024
_TYPES = {WORD: pa.string(), CONTENT_HASH: pa.string(), ORIGIN: pa.string(), RANK: pa.int64()}


class Vectors(Source):
    """Columns `word` and `vector`, and optionally `origin`, `rank` and `content_hash`."""

    def __init__(self, path: str | os.PathLike[str], options: Options | None = None) -> None:
        self._path, self.options = Path(path), options or Options()

    def __str__(self) -> str:
        return str(self._path)

    def choose_model(self, run: Run, asked: str | None) -> str:
        with self._open() as file:
            stated = (file.schema_arrow.metadata or {}).get(schema.MODEL_METADATA, b"").decode()
        if stated and asked and resolve_model(asked) != stated:
            raise ModelError(f'{self} holds vectors of model "{stated}", not of "{asked}".')
        if not (asked and asked.strip()) and not stated:
            raise ModelError(f"Name the model that made {self} with `model`. Any label will do.")
        return str(asked or stated)

    def survey(self, run: Run, model: str) -> int | None:
        writer = run.writer
        rows, dimension = 0, writer.manifest.dimension if writer.manifest else None
        for columns, vectors in self._batches(dimension):
            rows, dimension = rows + len(vectors), vectors.shape[1]
            for key in columns.get(CONTENT_HASH, ()):
                if key and not re.fullmatch(schema.HASH_PATTERN, key):
                    raise InputError(f'{self}: content_hash "{key:.40}" is not 32 hex digits.')
            writer.progress("Checking vectors", rows, None)
        writer.progress("Checking vectors", rows, rows)
        return rows if run.shard.of == 1 else None

    def records(self, run: Run) -> Iterator[Record]:
        number, file_origin = 0, schema.file_origin(self._path)
        for columns, vectors in self._batches(None):
            absent = [None] * len(vectors)
            details = (columns.get(name, absent) for name in (WORD, CONTENT_HASH, ORIGIN, RANK))
            units = to_halves(unit_rows(vectors))
            for given, unit, word, key, origin, rank in zip(vectors, units, *details, strict=True):
                number += 1
                image = bytes.fromhex(key) if key else schema.content_hash(given.tobytes())
                origin = origin or f"{file_origin}#{number}"
                yield Record(word or "", origin, Embedded(image, unit), rank)

    def _batches(
        self, dimension: int | None
    ) -> Iterator[tuple[dict[str, list[Any]], NDArray[Any]]]:
        """The other columns, and vectors that are finite, not zero and of one size."""
        with self._open() as file:
            headings = file.schema_arrow.names
            found = find_columns(headings, [VECTOR, *_TYPES], self._path)
            if not {WORD, VECTOR} <= found.keys():
                raise InputError(f"{self} needs the columns word and vector. It has {headings}.")
            names = {name: headings[at] for name, at in found.items()}
            kind = file.schema_arrow.field(names[VECTOR]).type
            element = getattr(kind, "value_type", pa.null())
            if not (pa.types.is_floating(element) or pa.types.is_integer(element)):
                raise InputError(
                    f"{self}: the vector column must hold lists of numbers, not {kind}."
                )
            first = 1
            for batch in file.iter_batches(ROWS_PER_READ, columns=list(names.values())):
                columns = {
                    name: batch[names[name]].cast(wanted).to_pylist()
                    for name, wanted in _TYPES.items()
                    if name in names
                }
                vectors = self._checked(batch[names[VECTOR]], dimension, first, columns[WORD])
                first, dimension = first + len(vectors), vectors.shape[1]
                yield columns, vectors

    def _checked(
        self, column: Any, dimension: int | None, first: int, words: list[str]
    ) -> NDArray[Any]:
        def refuse(faulty: Any, fault: str) -> None:
            if faulty.any():
                at = int(faulty.argmax())
                raise InputError(
                    f'{self}, row {first + at} ("{words[at] or "":.40}"): the vector '
                    f"{fault.format(size=sizes[at])}. Nothing was written."
                )

        sizes = pc.list_value_length(column).fill_null(0).to_numpy()
        dimension = dimension or int(sizes[0])
        refuse(sizes == 0, "is empty")
        refuse(sizes > schema.MAX_DIMENSION, f"has more than {schema.MAX_DIMENSION:,} values")
        refuse(sizes != dimension, f"has {{size}} values where {dimension} are expected")
        values = column.flatten().to_numpy(zero_copy_only=False).reshape(-1, dimension)
        refuse(~np.isfinite(values).all(axis=1), "has a NaN, infinite or missing value")
        with np.errstate(over="ignore"):
            # One precision, so that a vector has the same hash however its file stores it.
            vectors: NDArray[Any] = values.astype(np.float32, copy=False)
        refuse(np.isinf(vectors).any(axis=1), "has a value too large for float32")
        refuse(~vectors.any(axis=1), "is all zeros")
        return vectors

    @contextmanager
    def _open(self) -> Iterator[Any]:
        try:
            # Buffered reads keep memory flat however large a row group is.
            with (
                self._path.open("rb") as raw,
                pq.ParquetFile(raw, buffer_size=1 << 20, pre_buffer=False) as file,
            ):
                yield file
        except (OSError, pa.ArrowException) as error:
            cause = getattr(error, "strerror", None) or " ".join(str(error).split())
            raise InputError(f"Cannot read {self} as Parquet: {cause}") from None
