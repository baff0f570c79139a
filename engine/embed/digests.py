"""Telling one model's weights from another's, without reading them at every start."""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path

from index_config.cache import cache_folder
from index_config.layout import write_atomically
from index_config.schema import content_hash

_SHA256 = re.compile("[0-9a-f]{64}")
_QUICKLY_READ = 16 * 2**20


def digest(*parts: object) -> str:
    """A short name for values that JSON can hold."""
    return content_hash(json.dumps(parts, sort_keys=True).encode()).hex()


def file_sha256(path: Path) -> str:
    """A large file is read once, and again only when it has changed."""
    path = path.resolve()
    if path.parent.name == "blobs" and _SHA256.fullmatch(path.name):
        # The Hugging Face cache names a large file after its hash.
        return path.name
    status = path.stat()
    state = str(path), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    note = cache_folder() / "weights" / digest(*state)
    with suppress(OSError, ValueError):
        if _SHA256.fullmatch(noted := note.read_text("ascii")):
            return noted
    with path.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if status.st_size > _QUICKLY_READ:
        with suppress(OSError):
            note.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(note, found.encode())
    return found
