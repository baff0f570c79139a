"""What an image search service must offer."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from yarl import URL

from ingest.record import Url
from ingest.run import Run
from ingest.web.errors import FetchError
from ingest.web.messages import Request

MOST_REPLY_BYTES = 16 << 20


@dataclass(frozen=True)
class Found:
    image_url: str
    page_url: str = ""
    licence: str = ""
    author: str = ""


def usual_code(language: str) -> str | None:
    """The bare code that services know it by, such as zh for cmn-Hant. None for a private one."""
    import langcodes

    code = langcodes.Language.get(language).prefer_macrolanguage().language
    is_private = not code or code.startswith("x-") or (len(code) == 3 and "qaa" <= code <= "qtz")
    return None if is_private else code


class Provider(ABC):
    """`endpoint` is the user's choice or ours, so unlike the results it may be a private host."""

    # Whether the pages of its results may be in any language, and are worth filtering.
    filters_pages = False
    seconds_apart = 0.0

    def __init__(self, run: Run, endpoint: str) -> None:
        self.run, self.endpoint = run, endpoint

    @abstractmethod
    def search(self, word: str) -> Iterator[Found]:
        """Best first, asking for more only as they are used. Raises `FetchError`."""

    def doubts(self, found: list[Found], wanted: int) -> bool:
        """Whether results that release 0.2 stored may be wrong, and should be asked for again."""
        return False

    def ask(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        url = Url(str(URL(self.endpoint).update_query(parameters)), trusted=True)
        request = Request(url, MOST_REPLY_BYTES, crawling=False, gap=self.seconds_apart)
        try:
            reply = json.loads(self.run.fetcher.get(request).body)
        except (ValueError, RecursionError):
            reply = None
        if not isinstance(reply, dict):
            raise FetchError("the reply is not a JSON object", retryable=True)
        return reply
