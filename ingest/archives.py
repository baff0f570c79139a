"""Tar archives, read as streams from a file or a URL, and folders read the same way."""

import gzip
import io
import os
import re
import tarfile
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any, Self, cast

from engine.embed.images.decode import MAX_IMAGE_BYTES
from engine.lookup.credits import web_link
from index_config.errors import InputError
from index_config.place import is_url
from index_config.schema import file_origin
from index_config.words import storable
from ingest.litter import is_litter
from ingest.record import Unusable
from ingest.run import Run
from ingest.web.errors import FetchError

MOST_MEMBER_BYTES, MOST_HEADER_BYTES, BLOCK_BYTES = 1 << 30, 1 << 20, 1 << 16
# What stands between the parts of an origin, on any system.
SEPARATORS = re.compile(r"[/\\#]")
ARCHIVE_ENDINGS = (".tar", ".tgz", ".tar.gz")
_PICTURE = re.compile(r"\.(jpe?g|jfif|png|webp|gif|avif|hei[cf]|bmp|tiff?|ico|jp2|p[bgp]m)$", re.I)


class ArchiveError(Exception):
    """An archive cannot be read any further."""


@dataclass(frozen=True)
class Member:
    """A file. If it comes from an archive, its `content` can be read only until the next member."""

    path: PurePosixPath
    origin: str
    size: int
    content: Path | IO[bytes]
    unsafe: bool = False

    def read(self, most_bytes: int) -> bytes | None:
        """None if it is longer."""
        if self.size > most_bytes:
            return None
        return self.content.read_bytes() if isinstance(self.content, Path) else self.content.read()

    def image(self) -> Path | bytes | Unusable:
        """As a record's content."""
        if isinstance(self.content, Path):
            return self.content
        data = self.read(MAX_IMAGE_BYTES)
        return Unusable("image too large") if data is None else data


def is_picture_name(name: str) -> bool:
    return _PICTURE.search(name) is not None


def origin_of(place: str) -> str:
    """An address without any password in it, or a file's absolute path."""
    return web_link(storable(place).replace("\n", "")) or file_origin(Path(place))


def require_places(places: Iterable[str]) -> None:
    if absent := [place for place in places if not is_url(place) and not Path(place).exists()]:
        raise InputError(f"There is no file or folder {absent[0]}.")


@contextmanager
def reading(place: str, run: Run) -> Iterator[IO[bytes]]:
    """A file's or a URL's bytes, gunzipped if need be. Any failure to read is an `ArchiveError`."""
    with (
        archive_errors(),
        run.fetcher.stream(place) if is_url(place) else Path(place).open("rb") as raw,
    ):
        yield gunzipped(raw)


@contextmanager
def archive_errors() -> Iterator[None]:
    try:
        yield
    except (EOFError, tarfile.ReadError, gzip.BadGzipFile, zlib.error) as error:
        raise ArchiveError(f"cut short or damaged ({error})") from None
    except (OSError, tarfile.TarError, FetchError) as error:
        raise ArchiveError(getattr(error, "strerror", None) or str(error)) from None


def gunzipped(stream: IO[bytes]) -> IO[bytes]:
    zipped = cast(io.BufferedReader, stream).peek(2)[:2] == b"\x1f\x8b"
    return cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if zipped else stream


def members(place: str, run: Run, most_bytes: int = MOST_MEMBER_BYTES) -> Generator[Member]:
    """Every file in an archive or a folder, and in the archives directly inside it."""
    if not is_url(place) and Path(place).is_dir():
        yield from _nested(_folder_members(Path(place)), most_bytes)
        return
    with reading(place, run) as stream:
        yield from _nested(
            _tar_members(stream, f"{origin_of(place)}#", PurePosixPath(), most_bytes), most_bytes
        )


def _nested(outer: Iterator[Member], most_bytes: int) -> Iterator[Member]:
    for member in outer:
        if member.unsafe or not member.path.name.endswith(ARCHIVE_ENDINGS):
            yield member
            continue
        content = member.content
        with archive_errors(), content.open("rb") if isinstance(content, Path) else content as raw:
            yield from _tar_members(gunzipped(raw), f"{member.origin}#", member.path, most_bytes)


def _folder_members(root: Path) -> Iterator[Member]:
    def fail(error: OSError) -> None:
        raise ArchiveError(f"{error.strerror}: {error.filename}")

    for folder, inner, names in os.walk(root, onerror=fail):
        inner[:] = sorted(name for name in inner if not is_litter(name))
        for file in (Path(folder, name) for name in sorted(names) if not is_litter(name)):
            # A broken link is reported when it is read, lest what it led to be taken for deleted.
            if (whole := file.is_file()) or not file.exists():
                size = file.stat().st_size if whole else 0
                yield Member(
                    PurePosixPath(file.absolute().as_posix()), file_origin(file), size, file
                )


def _tar_members(
    stream: IO[bytes], origin: str, within: PurePosixPath, most_bytes: int
) -> Iterator[Member]:
    with tarfile.open(
        fileobj=stream, mode="r|", bufsize=BLOCK_BYTES, tarinfo=_StrictHeader
    ) as archive:
        while header := archive.next():
            # tarfile would keep every header.
            archive.members.clear()  # type: ignore[attr-defined]
            if not 0 <= header.size <= most_bytes:
                raise ArchiveError(
                    f"{header.name:.100} is over the limit of {most_bytes >> 30} GiB"
                )
            path = PurePosixPath(header.name)
            unsafe = ".." in path.parts or path.is_absolute()
            if header.isreg() and (unsafe or not any(map(is_litter, path.parts))):
                content = cast(IO[bytes], archive.extractfile(header))
                yield Member(
                    within / path, origin + storable(header.name), header.size, content, unsafe
                )
    # Reading on past the padding makes gzip verify its checksum.
    stream.read(MOST_HEADER_BYTES)


class _StrictHeader(tarfile.TarInfo):
    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        """tarfile takes a missing or damaged header for the end. Only a block of zeros is that."""
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.ReadError(str(error)) from None
        except RecursionError:
            raise tarfile.ReadError("endless headers") from None

    def _proc_member(self, archive: tarfile.TarFile) -> Any:
        """tarfile's hook for subclasses. It would read a long name of any size into memory."""
        if self.type == tarfile.GNUTYPE_SPARSE or (
            not self.isreg() and self.size > MOST_HEADER_BYTES
        ):
            raise tarfile.ReadError("a sparse file or an outsize header")
        return super()._proc_member(archive)  # type: ignore[misc]
