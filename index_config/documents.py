"""An index's named files: its manifest, its trained models and its statistics."""

import json
import re
from hashlib import sha256
from pathlib import Path
from typing import Protocol

from index_config.errors import DamageError
from index_config.layout import write_atomically
from index_config.receipts import Receipts

MANIFEST = "pictolex.json"
PROMPTS = "prompts.npy"
CONCRETENESS_MODEL = "concreteness.npz"
MODELS = "models"
_CACHES = "languages/*/*.npz"


def codebook_name(size: int) -> str:
    return f"{MODELS}/codebook.{size}.npy"


def pair_model_name(method: str, source: str, target: str) -> str:
    return f"{MODELS}/{method}.{source}.{target}.npz"


def word_list_name(code: str) -> str:
    return f"{MODELS}/words.{code}.npz"


def word_list_language(name: str) -> str | None:
    """The language whose words without pictures this document holds, if it is such a one."""
    found = re.fullmatch(rf"{MODELS}/words\.([^.]+)\.npz", name)
    return found[1] if found else None


def calibration_name(source: str, target: str) -> str:
    return f"languages/{target}/calibration-{source}.npz"


def is_cache(name: str) -> bool:
    """Whether it is derived from the images, and made again when it is missed."""
    return name.startswith("languages/")


class Documents(Protocol):
    """Each is replaced whole or not at all."""

    def read(self, name: str) -> bytes | None: ...

    def write(self, name: str, data: bytes) -> None: ...

    def create(self, name: str, data: bytes) -> bytes:
        """Write it unless it exists, and return what is then stored."""

    def delete(self, name: str) -> None:
        """It need not exist."""

    def version(self, name: str) -> str | None:
        """Something that changes whenever it does, and is quick to get."""

    def names(self) -> list[str]: ...


class FolderDocuments:
    """A document that was lost keeps its name and a version, so that no default stands in."""

    def __init__(self, root: Path) -> None:
        self._root, self._receipts = root, Receipts(root)

    def read(self, name: str) -> bytes | None:
        try:
            data = (self._root / name).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            if self._receipts.is_lost(name):
                raise DamageError(f"{self._root / name} is missing") from None
            return None
        if not self._is_sound(name, data):
            raise DamageError(f"{self._root / name} is damaged")
        return data

    def write(self, name: str, data: bytes) -> None:
        if name.startswith(f"{MODELS}/"):
            (self._root / MODELS).mkdir(exist_ok=True)
        self._revoke(name)
        write_atomically(self._root / name, data)
        if not is_cache(name):
            self._receipts.issue(name, _receipt(name, data))

    def create(self, name: str, data: bytes) -> bytes:
        if (stored := self.read(name)) is not None:
            return stored
        self.write(name, data)
        return data

    def delete(self, name: str) -> None:
        self._revoke(name)
        (self._root / name).unlink(missing_ok=True)

    def version(self, name: str) -> str | None:
        try:
            status = (self._root / name).stat()
        except (FileNotFoundError, NotADirectoryError):
            return "lost" if self._receipts.is_lost(name) else None
        return f"{status.st_ino} {status.st_mtime_ns} {status.st_size}"

    def names(self) -> list[str]:
        files = [
            *self._root.glob(f"{MODELS}/[!.]*"),
            *self._receipts.folder.glob(f"{MODELS}/[!.]*"),
        ]
        names = {f"{MODELS}/{file.name}" for file in files}
        names |= {each.relative_to(self._root).as_posix() for each in self._root.glob(_CACHES)}
        return sorted(filter(self.version, [MANIFEST, PROMPTS, CONCRETENESS_MODEL, *names]))

    def spare_manifest(self) -> bytes | None:
        spare = self._receipts.read(MANIFEST)
        return spare if spare and _is_json(spare) else None

    def _revoke(self, name: str) -> None:
        if not is_cache(name):
            self._receipts.revoke(name)

    def _is_sound(self, name: str, data: bytes) -> bool:
        if name == MANIFEST:
            return _is_json(data) or not self.spare_manifest()
        # A receipt that is itself damaged says nothing.
        receipt = self._receipts.read(name) or b""
        return receipt == _receipt(name, data) or not re.fullmatch(b"[0-9a-f]{64}", receipt)


def _receipt(name: str, data: bytes) -> bytes:
    """The manifest's is a spare copy. An archive's is empty, since it has checksums of its own."""
    if name == MANIFEST:
        return data
    return b"" if name.endswith(".npz") else sha256(data).hexdigest().encode()


def _is_json(data: bytes) -> bool:
    try:
        json.loads(data)
    except ValueError:
        return False
    return True
