"""An index's named files: its manifest, its trained models and its statistics."""

from pathlib import Path
from typing import Protocol

from index_config.layout import write_atomically

MANIFEST = "pictolex.json"
PROMPTS = "prompts.npy"
CONCRETENESS_MODEL = "concreteness.npz"
MODELS = "models"


def codebook_name(size: int) -> str:
    return f"{MODELS}/codebook.{size}.npy"


def pair_model_name(method: str, source: str, target: str) -> str:
    return f"{MODELS}/{method}.{source}.{target}.npz"


def calibration_name(source: str, target: str) -> str:
    return f"languages/{target}/calibration-{source}.npz"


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
    def __init__(self, root: Path) -> None:
        self._root = root

    def read(self, name: str) -> bytes | None:
        try:
            return (self._root / name).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def write(self, name: str, data: bytes) -> None:
        if name.startswith(f"{MODELS}/"):
            (self._root / MODELS).mkdir(exist_ok=True)
        write_atomically(self._root / name, data)

    def create(self, name: str, data: bytes) -> bytes:
        if (stored := self.read(name)) is not None:
            return stored
        self.write(name, data)
        return data

    def delete(self, name: str) -> None:
        (self._root / name).unlink(missing_ok=True)

    def version(self, name: str) -> str | None:
        try:
            status = (self._root / name).stat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        return f"{status.st_ino} {status.st_mtime_ns} {status.st_size}"

    def names(self) -> list[str]:
        models = [f"{MODELS}/{file.name}" for file in self._root.glob(f"{MODELS}/[!.]*")]
        return sorted(filter(self.version, [MANIFEST, PROMPTS, CONCRETENESS_MODEL, *models]))
