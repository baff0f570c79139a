"""What the stages of one ingest share."""

import threading
from typing import TYPE_CHECKING

from engine.write.writer import Writer
from index_config.shard import Shard
from ingest.options import Options

if TYPE_CHECKING:
    from ingest.web.fetcher import Fetcher


class Run:
    def __init__(self, writer: Writer, language: str, options: Options) -> None:
        self.writer, self.language, self.options = writer, language, options
        self.shard = Shard.parse(options.shard)
        self._fetcher: Fetcher | None = None
        self._lock = threading.Lock()

    @property
    def fetcher(self) -> "Fetcher":
        """Started on first use, so that a local ingest never touches the network."""
        from ingest.web.fetcher import Fetcher

        with self._lock:
            self._fetcher = self._fetcher or Fetcher(self.options)
            return self._fetcher

    def close(self) -> None:
        with self._lock:
            if self._fetcher:
                self._fetcher.close()
