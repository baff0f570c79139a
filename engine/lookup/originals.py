"""The best copy of a picture that this machine has."""

import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path

from engine.embed.images.decode import MAX_IMAGE_BYTES, read_image_file
from engine.embed.images.printing import fitted, print_copy
from engine.entries.prints import Prints
from engine.reader import Reader
from engine.results.words import Picture
from engine.store.points import hash_list
from index_config.errors import UnreadableImageError
from index_config.schema import HASH_BYTES, content_hash

OPEN_ZIPS = 4
_ZIPPED = ".zip#"
_ZIP_FAULTS = OSError, EOFError, KeyError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error


class Originals:
    """It keeps the last few zip files open, since opening one reads its whole list of members."""

    def __init__(self, reader: Reader) -> None:
        self._backend, self._zip = reader.backend, lru_cache(OPEN_ZIPS)(zipfile.ZipFile)

    def enlarged(self, image: bytes, origins: Iterable[str], side: int) -> bytes | None:
        if (thumbnail := self._backend.pictures.thumbnail(image)) is None:
            return None
        for origin in origins:
            with suppress(UnreadableImageError):
                if (data := self._contents(origin)) and content_hash(data) == image:
                    return print_copy(data, side)
        with suppress(UnreadableImageError):
            if copy := Prints(self._backend.records).get(image.hex()):
                return fitted(copy, side)
        return fitted(thumbnail, side)

    def of(self, picture: Picture, side: int) -> bytes | None:
        """From this picture's own origin, which spares a pass over every language's pictures."""
        return self.enlarged(bytes.fromhex(picture.content_hash), [picture.origin], side)

    def _contents(self, origin: str) -> bytes | None:
        if not Path(origin).is_absolute():
            return None
        at = origin.lower().find(_ZIPPED) + len(_ZIPPED)
        if at < len(_ZIPPED) or not os.path.isfile(origin[: at - 1]):  # noqa: PTH113
            return read_image_file(Path(origin))
        with suppress(*_ZIP_FAULTS), self._zip(origin[: at - 1]).open(origin[at:]) as member:
            return member.read(MAX_IMAGE_BYTES)
        return None


def enlarged(reader: Reader, image: bytes, origins: Sequence[str], side: int) -> bytes | None:
    """`origins` are tried before those of every word that has the image."""
    return Originals(reader).enlarged(image, chain(origins, _origins(reader, image)), side)


def _origins(reader: Reader, image: bytes) -> Iterator[str]:
    for language in reader.languages() if len(image) == HASH_BYTES else ():
        for points in language.catalogue.points(language.catalogue.holders([image])[0]):
            pairs = zip(hash_list(points.hashes), points.origins, strict=True)
            yield from (origin for each, origin in pairs if each == image)
