"""A SearXNG instance, which must have its JSON format switched on."""

import re
from collections.abc import Iterator
from urllib.parse import urljoin

from ingest.providers.base import Found, Provider, usual_code
from ingest.web.errors import FetchError

MOST_PAGES = 5
_CHINESE_SCRIPTS: dict[str | None, str] = {"Hans": "CN", "Hant": "TW"}


def searxng_endpoint(address: str) -> str:
    return address.rstrip("/").removesuffix("/search") + "/search"


def searxng_language(language: str) -> str:
    """SearXNG refuses all but a code with at most a country, so a script is told by its country."""
    import langcodes

    if (code := usual_code(language)) is None:
        return "all"
    tag = langcodes.Language.get(language)
    country = tag.territory or _CHINESE_SCRIPTS.get(tag.script if code == "zh" else None, "")
    return f"{code}-{country}" if country.isalpha() else code


class Searxng(Provider):
    filters_pages = True

    def search(self, word: str) -> Iterator[Found]:
        # These characters would choose an engine, a language or a time-out.
        text = f'"{word}"' if re.search(r"(^|\s)[!:?<]", word) else word
        parameters = {
            "q": re.sub(r"\s+([!:?<])", r"\1", text),
            "categories": "images",
            "language": searxng_language(self.run.language),
            "format": "json",
        }
        for number in range(1, MOST_PAGES + 1):
            try:
                reply = self.ask(parameters | {"pageno": number})
            except FetchError as error:
                if error.status == 403:
                    raise FetchError(
                        "HTTP 403: add json to search.formats in SearXNG's settings.yml",
                        retryable=True,
                    ) from None
                raise
            if not reply.get("results"):
                if number == 1 and reply.get("unresponsive_engines"):
                    raise FetchError("no search engine answered", retryable=True)
                return
            for result in reply["results"]:
                if image := result.get("img_src"):
                    page = result.get("url") or ""
                    credit = (str(result.get(key) or "") for key in ("license_name", "author"))
                    yield Found(urljoin(page or "https:", image), page, *credit)
