"""The choices that an ingest offers."""

from dataclasses import dataclass
from enum import StrEnum

from engine.api.arguments import with_checked_options
from index_config.errors import InputError
from index_config.shard import Shard


class Service(StrEnum):
    WIKIMEDIA = "wikimedia"
    COMMONS = "commons"
    SEARXNG = "searxng"


@with_checked_options
@dataclass(frozen=True)
class Options:
    """docs/web.md explains each. `timeout` is an item's total, in seconds, retries included.

    `sync` removes what has left the source. Runs with one `source_name` are runs of one source,
    wherever its files lie.
    """

    max_images: int | None = None
    language_filter: bool = True
    retry_failed: bool = False
    concurrency: int = 64
    per_host: int = 8
    timeout: float = 30
    allow_private: bool = False
    contact: str = ""
    shard: str = "1/1"
    sync: bool = False
    source_name: str = ""

    def __post_init__(self) -> None:
        Shard.parse(self.shard)
        for name in ("max_images", "concurrency", "per_host", "timeout"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise InputError(f"`{name}` must be above 0, not {value}.")
        if not (self.contact.isascii() and self.contact.isprintable()):
            raise InputError("`contact` must be an e-mail address or a URL, in ASCII.")
