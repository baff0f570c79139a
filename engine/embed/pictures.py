"""Vectors for pictures that need not be in the index."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import numpy as np

from engine.arrays import Bytes, Floats, unit_rows
from engine.embed import Embedder
from engine.embed.images.decode import decode_image, read_image_file
from engine.embed.loaded import Models
from engine.store.pictures import Pictures
from index_config.errors import InputError, UnreadableImageError
from index_config.layout import File
from index_config.manifest import Manifest
from index_config.schema import content_hash


def embed_pictures(
    pictures: Iterable[File | bytes], stored: Pictures, models: Models, manifest: Manifest
) -> Floats:
    """The model is loaded only if a picture has no stored vector."""
    rows: list[Floats | None] = []
    waiting: dict[int, Bytes] = {}
    embedder: Embedder | None = None

    def settle() -> None:
        if embedder and waiting:
            vectors = embedder.embed(list(waiting.values()))
            manifest.check_dimension(vectors.shape[1])
            for row, vector in zip(waiting, vectors, strict=True):
                rows[row] = vector
            waiting.clear()

    for picture in pictures:
        if not isinstance(picture, bytes | str | PathLike):
            raise InputError(f"A picture is a file or its bytes, not a {type(picture).__name__}.")
        try:
            data = picture if isinstance(picture, bytes) else read_image_file(Path(picture))
            if (vector := stored.vector(content_hash(data))) is not None:
                rows.append(unit_rows(vector.astype(np.float32)[None])[0])
                continue
            if not models.is_loaded(manifest.model):
                # A quick decoding refuses a bad file before the model takes its seconds to load.
                decode_image(data, 1)
            embedder = embedder or models.embedder(manifest.model)
            waiting[len(rows)] = embedder.prepare(decode_image(data, embedder.input_size))
        except UnreadableImageError as error:
            if not isinstance(picture, bytes):
                error.add_note(f"The picture is {picture}.")
            raise
        rows.append(None)
        if len(waiting) == embedder.batch_size:
            settle()
    settle()
    return np.array(rows, np.float32).reshape(-1, manifest.dimension)
