"""Small files that show what a folder should hold, so that a loss is not taken for an absence."""

from pathlib import Path

from index_config.layout import write_atomically

RECEIPTS = "receipts"


class Receipts:
    """One is issued after its file is written, and revoked before the file changes or goes."""

    def __init__(self, root: Path) -> None:
        self._root, self.folder = root, root / RECEIPTS

    def issue(self, name: str, text: bytes = b"") -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.folder / name, text)

    def revoke(self, name: str) -> None:
        (self.folder / name).unlink(missing_ok=True)

    def read(self, name: str) -> bytes | None:
        try:
            return (self.folder / name).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def is_lost(self, name: str) -> bool:
        """Whether a file that was written is gone. Ask once it has been missed."""
        return self.read(name) is not None and not (self._root / name).exists()
