"""Requests and replies, apart from the client, which is slow to import."""

from dataclasses import dataclass

from ingest.record import Url


@dataclass(frozen=True)
class Request:
    """A body over `most_bytes` is refused, or if `cut`, cut there. `crawling` obeys robot rules."""

    url: Url
    most_bytes: int
    cut: bool = False
    crawling: bool = True
    gap: float = 0


@dataclass(frozen=True)
class Reply:
    body: bytes
    charset: str | None
