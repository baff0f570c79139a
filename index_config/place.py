"""Where an index is: a folder, or a name on a Qdrant server."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from index_config.cache import cache_folder
from index_config.errors import InputError
from index_config.schema import content_hash

DEFAULT_NAME, DEFAULT_PORT = "default", 6333
KEY_VARIABLE = "QDRANT_API_KEY"
SHARDS_VARIABLE, REPLICAS_VARIABLE = "PICTOLEX_SHARDS", "PICTOLEX_REPLICAS"


def is_url(place: str) -> bool:
    return re.match(r"https?://", place, re.IGNORECASE) is not None


@dataclass(frozen=True)
class ServerPlace:
    """`http://host:6333/NAME`. Any path before the name is a proxy's prefix."""

    server: str
    name: str

    @classmethod
    def parse(cls, url: str) -> Self:
        # No message here repeats the URL, which may hold a secret.
        if re.search("[@?#]", url):
            raise InputError(
                "An index's URL is http://HOST:PORT/NAME, with no password, query or fragment. "
                f"Put the API key in {KEY_VARIABLE}."
            )
        try:
            parts = urlsplit(url.strip())
            port = parts.port or DEFAULT_PORT
        except ValueError:
            raise InputError("The index's URL has a malformed host or port.") from None
        prefix, _, name = parts.path.rstrip("/").rpartition("/")
        if not parts.hostname or not re.fullmatch(r"[A-Za-z0-9_-]{0,64}", name):
            raise InputError(
                "An index's URL is http://HOST:PORT/NAME, where NAME has up to 64 letters, "
                "digits, hyphens and underscores."
            )
        host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
        return cls(f"{parts.scheme}://{host}:{port}{prefix}", name or DEFAULT_NAME)

    def __str__(self) -> str:
        return f"{self.server}/{self.name}"

    def collection(self, language: str | None = None) -> str:
        """Neither a name nor a language code has a dot, so no two indexes share a collection."""
        return ".".join(filter(None, ("pictolex", self.name, language)))

    def cache(self) -> Path:
        return cache_folder() / f"{self.name}-{content_hash(str(self).encode()).hex()[:12]}"


def count_setting(variable: str) -> int | None:
    value = os.environ.get(variable, "").strip()
    if value and not re.fullmatch("[1-9][0-9]{0,3}", value):
        raise InputError(f'{variable} is "{value:.20}", not a whole number from 1 to 9999.')
    return int(value) if value else None
