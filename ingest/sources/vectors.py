"""Vectors that were computed elsewhere, in a Parquet file or in NumPy arrays."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from engine.api.arguments import with_checked_options
from engine.arrays import to_halves, unit_rows
from engine.files.parquet import open_parquet
from engine.files.table import find_columns
from index_config import schema
from index_config.errors import InputError
from index_config.layout import File
from index_config.schema import CONTENT_HASH, ORIGIN, RANK, VECTOR, WORD
from ingest.identity import Identity
from ingest.options import Options
from ingest.pipeline import Source
from ingest.record import Embedded, Record, content_origin
from ingest.run import Run

ROWS_PER_READ = 1024
_TYPES = {WORD: pa.string(), CONTENT_HASH: pa.string(), ORIGIN: pa.string(), RANK: pa.int64()}
Batch = tuple[dict[str, list[Any]], Any]
"""The other columns, and an Arrow array of vectors."""


@with_checked_options
class Vectors(Source):
    """A Parquet file with columns `word` and `vector`, and optionally `origin`, `rank` and
    `content_hash`; a mapping of each word to its vectors; or a matrix, with a word for each row.

    >>> import tempfile
    >>> import numpy as np
    >>> from engine import Index
    >>> english = Vectors({"cat": np.eye(3)[:2], "dog": np.eye(3)[2]})
    >>> french = Vectors(np.array([[0, 0.1, 1], [1, 0.2, 0]]), words=["chien", "chat"])
    >>> with tempfile.TemporaryDirectory() as folder, Index(folder) as index:
    ...     _ = index.ingest(english, "en", model="my-features")
    ...     _ = index.ingest(french, "fr", model="my-features")
    ...     index.translate("chat", "fr", method="avgmax").translations[0].word
    'cat'
    """

    def __init__(
        self,
        path: File | Mapping[str, ArrayLike] | ArrayLike,
        options: Options | None = None,
        *,
        words: Sequence[str] | None = None,
    ) -> None:
        if not isinstance(options, Options | None):
            raise InputError("Give a matrix and its words as `Vectors(matrix, words=words)`.")
        self.options = options or Options()
        self._vectors: _File | _Arrays
        if isinstance(path, str | os.PathLike):
            if words is not None:
                raise InputError(f"{path} names its own words: a list of them is for a matrix.")
            self._vectors, self.identity = _File(Path(path)), Identity.of("vectors", path)
        else:
            self._vectors = _Arrays(path, words)

    def __str__(self) -> str:
        return self._vectors.name

    def choose_model(self, run: Run, asked: str | None) -> str:
        return run.writer.model_of_file(self._vectors.metadata(), asked, str(self))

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
        place = self._vectors.origin
        for columns, vectors in self._batches(None):
            absent = [None] * len(vectors)
            details = (columns.get(name, absent) for name in (WORD, CONTENT_HASH, ORIGIN, RANK))
            units = to_halves(unit_rows(vectors))
            for given, unit, word, key, origin, rank in zip(vectors, units, *details, strict=True):
                image = bytes.fromhex(key) if key else schema.content_hash(given.tobytes())
                origin = origin or content_origin(place, image)
                yield Record(word or "", origin, Embedded(image, unit), rank)

    def _batches(
        self, dimension: int | None
    ) -> Iterator[tuple[dict[str, list[Any]], NDArray[Any]]]:
        """The other columns, and vectors that are finite, not zero and of one size."""
        first = 1
        for columns, column in self._vectors.batches():
            vectors = self._checked(column, dimension, first, columns[WORD])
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


class _File:
    def __init__(self, path: Path) -> None:
        self._path, self.name, self.origin = path, str(path), schema.file_origin(path)

    def metadata(self) -> dict[bytes, bytes]:
        with open_parquet(self._path) as file:
            return file.schema_arrow.metadata or {}

    def batches(self) -> Iterator[Batch]:
        with open_parquet(self._path) as file:
            headings = file.schema_arrow.names
            found = find_columns(headings, [VECTOR, *_TYPES], self._path)
            if not {WORD, VECTOR} <= found.keys():
                raise InputError(
                    f"{self.name} needs the columns word and vector. It has {headings}."
                )
            names = {name: headings[at] for name, at in found.items()}
            kind = file.schema_arrow.field(names[VECTOR]).type
            element = getattr(kind, "value_type", pa.null())
            if not (pa.types.is_floating(element) or pa.types.is_integer(element)):
                raise InputError(
                    f"{self.name}: the vector column must hold lists of numbers, not {kind}."
                )
            for batch in file.iter_batches(ROWS_PER_READ, columns=list(names.values())):
                columns = {
                    name: batch[names[name]].cast(wanted).to_pylist()
                    for name, wanted in _TYPES.items()
                    if name in names
                }
                yield columns, batch[names[VECTOR]]


class _Arrays:
    name, origin = "The array", "array"

    def __init__(self, arrays: object, words: Sequence[str] | None) -> None:
        if isinstance(arrays, Mapping) != (words is None) or isinstance(words, str):
            raise InputError(
                "Give a mapping of each word to its vectors, or a matrix and a word for each of "
                "its rows, as `Vectors(matrix, words=words)`."
            )
        if isinstance(arrays, Mapping):
            matrices = {word: _matrix(each, f'"{word}"') for word, each in arrays.items()}
            self._parts = [([word] * len(each), each) for word, each in matrices.items()]
        else:
            self._parts = [(list(() if words is None else words), _matrix(arrays, "the matrix"))]
        for names, matrix in self._parts:
            if len(names) != len(matrix):
                raise InputError(f"There are {len(names):,} words for {len(matrix):,} vectors.")
            if strange := [name for name in names if not isinstance(name, str)]:
                raise InputError(f"Words are strings, and {strange[0]!r:.40} is not one.")

    def metadata(self) -> dict[bytes, bytes]:
        return {}

    def batches(self) -> Iterator[Batch]:
        for words, matrix in self._parts:
            for start in range(0, len(matrix), ROWS_PER_READ):
                rows = matrix[start : start + ROWS_PER_READ].astype(np.float64)
                offsets = np.arange(len(rows) + 1, dtype=np.int32) * rows.shape[1]
                column = pa.ListArray.from_arrays(offsets, rows.ravel())
                yield {WORD: list(map(str, words[start : start + ROWS_PER_READ]))}, column


def _matrix(values: object, owner: str) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"The vectors of {owner} are not an array: {error}") from None
    if array.dtype.kind not in "fiu" or array.ndim not in (1, 2):
        raise InputError(
            f"The vectors of {owner} must be rows of numbers, not {array.dtype} of shape "
            f"{array.shape}."
        )
    return np.atleast_2d(array)
