"""The best copy of a picture that this machine has."""

import os
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from engine.embed.images.decode import MAX_IMAGE_BYTES, read_image_file
from engine.embed.images.printing import fitted, print_copy
from engine.entries.prints import Prints
from engine.reader import Reader
from engine.store.points import hash_list
from index_config.errors import UnreadableImageError
from index_config.schema import HASH_BYTES, content_hash

_ZIPPED = ".zip#"


def enlarged(reader: Reader, image: bytes, origins: Sequence[str], side: int) -> bytes | None:
    """`origins` are tried before those of every word that has the image."""
    backend = reader.backend
    if (thumbnail := backend.pictures.thumbnail(image)) is None:
        return None
    for origin in chain(origins, _origins(reader, image)):
        with suppress(UnreadableImageError):
            if (data := _contents(origin)) and content_hash(data) == image:
                return print_copy(data, side)
    with suppress(UnreadableImageError):
        if copy := Prints(backend.records).get(image.hex()):
            return fitted(copy, side)
    return fitted(thumbnail, side)


def _origins(reader: Reader, image: bytes) -> Iterator[str]:
    for language in reader.languages() if len(image) == HASH_BYTES else ():
        for points in language.catalogue.points(language.catalogue.holders([image])[0]):
            pairs = zip(hash_list(points.hashes), points.origins, strict=True)
            yield from (origin for each, origin in pairs if each == image)


def _contents(origin: str) -> bytes | None:
    if not Path(origin).is_absolute():
        return None
    at = origin.lower().find(_ZIPPED) + len(_ZIPPED)
    if at < len(_ZIPPED) or not os.path.isfile(origin[: at - 1]):  # noqa: PTH113
        return read_image_file(Path(origin))
    faults = OSError, EOFError, KeyError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error
    with (
        suppress(*faults),
        zipfile.ZipFile(origin[: at - 1]) as zipped,
        zipped.open(origin[at:]) as member,
    ):
        return member.read(MAX_IMAGE_BYTES)
    return None
