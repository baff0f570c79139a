"""A zip file as a tree that is walked like a folder."""

import lzma
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from engine.embed.images.decode import MAX_IMAGE_BYTES
from index_config.errors import InputError
from index_config.schema import file_origin
from index_config.words import storable
from ingest.record import Unusable


@dataclass
class Zipped:
    """A file or a folder in a zip, with those of `Path`'s methods that a walk needs."""

    archive: zipfile.ZipFile
    origin: str
    name: str = ""
    member: zipfile.ZipInfo | None = None
    children: dict[str, "Zipped"] = field(default_factory=dict)

    def is_dir(self) -> bool:
        return self.member is None

    def is_symlink(self) -> bool:
        return False

    def iterdir(self) -> Iterable["Zipped"]:
        return self.children.values()

    def read(self) -> bytes | Unusable:
        assert self.member
        if self.member.file_size > MAX_IMAGE_BYTES:
            return Unusable("image too large")
        try:
            with self.archive.open(self.member) as file:
                return file.read(MAX_IMAGE_BYTES)
        except NotImplementedError:
            return Unusable("compressed by a method that cannot be read", obscures=True)
        except RuntimeError:
            return Unusable("locked with a password", obscures=True)
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, UnicodeError):
            return Unusable("damaged in the zip", obscures=True)


@contextmanager
def open_zip(path: Path, encoding: str) -> Iterator[Zipped]:
    """`encoding` is that of names which do not state theirs, as a Mac's and Explorer's do not."""
    try:
        archive = zipfile.ZipFile(path, metadata_encoding=encoding)
    except UnicodeError:
        raise InputError(
            f"The names in {path} are not {encoding}. Give theirs with `encoding`: Windows zips "
            "with the system's own, such as cp437, cp866 or cp932."
        ) from None
    except LookupError:
        raise InputError(f'"{encoding}" is not a text encoding.') from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (zipfile.BadZipFile, NotImplementedError) as error:
        raise InputError(f"{path} is neither a folder nor a whole zip file ({error}).") from None
    with archive:
        root = Zipped(archive, f"{file_origin(path)}#")
        for member in archive.infolist():
            # Some Windows tools separate folders by backslashes.
            *folders, name = re.split(r"[/\\]", member.filename)
            parent = root
            for folder in folders:
                if folder not in ("", "."):
                    inner = Zipped(archive, f"{parent.origin}{storable(folder)}/", folder)
                    parent = parent.children.setdefault(f"{folder}/", inner)
            if name:
                parent.children[name] = Zipped(
                    archive, parent.origin + storable(name), name, member
                )
        yield root
