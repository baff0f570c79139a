"""A language's Qdrant collection: one point per (word, image), its payload and its HNSW preset."""

import os
from dataclasses import dataclass
from hashlib import blake2b, sha256
from pathlib import Path

from index_config.words import storable

# Payload fields. Tables of vectors use the same names for their columns.
WORD = "word"
CONCRETENESS = "concreteness"
CONTENT_HASH = "content_hash"
RANK = "rank"
ORIGIN = "origin"
VECTOR = "vector"
MODEL_METADATA = b"pictolex.model"

HASH_BYTES = 16
HASH_PATTERN = f"[0-9a-fA-F]{{{2 * HASH_BYTES}}}"
MAX_DIMENSION = 65_536  # Qdrant's limit


@dataclass(frozen=True)
class HnswPreset:
    m: int = 16
    ef_construct: int = 64
    # Kilobytes of vectors below which a segment, or a filter's matches, are searched exhaustively.
    exhaustive_kb: int = 10_000


HNSW = HnswPreset()


def content_hash(data: bytes) -> bytes:
    """The identity of an image: the start of its SHA-256."""
    return sha256(data).digest()[:HASH_BYTES]


def file_origin(path: Path) -> str:
    """A file's absolute path, as text even where its name is not valid Unicode."""
    return storable(os.path.normpath(path.absolute()))


def point_id(word: str, image_hash: bytes) -> int:
    """The same pair always gets the same id, so ingesting it again adds nothing."""
    return int.from_bytes(blake2b(image_hash + word.encode(), digest_size=8).digest(), "big")
