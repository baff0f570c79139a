"""Wikimedia's Action API: the lead images of a Wikipedia's articles, or files on Commons."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from index_config.errors import InputError
from ingest.pages import html_text
from ingest.providers.base import Found, Provider
from ingest.web.errors import FetchError

COMMONS = "https://commons.wikimedia.org/w/api.php"
# The API scales at most 50 images a reply, and serves only standard widths.
PAGE_SIZE, WIDTH, MOST_REQUESTS = 50, 330, 10
DOWNLOADS_AT_ONCE = 2
_IMAGE_INFO = {
    "prop": "imageinfo",
    "iiprop": "url|extmetadata|mediatype",
    "iiurlwidth": WIDTH,
    "iiextmetadatafilter": "LicenseShortName|Artist",
}
_SUBDOMAINS = {
    "fil": "tl",
    "nb": "no",
    "sr-Latn": "sh",
    "bik": "bcl",
    "yue": "zh-yue",
    "nan": "zh-min-nan",
}
Page = dict[str, Any]


def wikipedia_endpoint(language: str) -> str:
    base = language.partition("-")[0]
    if base == "x" or (len(base) == 3 and "qaa" <= base <= "qtz"):
        raise InputError(f"There is no Wikipedia in {language}. Use `provider` commons or searxng.")
    wiki = _SUBDOMAINS.get(language) or _SUBDOMAINS.get(base, base)
    return f"https://{wiki}.wikipedia.org/w/api.php"


class Commons(Provider):
    seconds_apart = 60 / 200

    def search(self, word: str) -> Iterator[Found]:
        for files in self.batches(word, namespace=6, wanted=_IMAGE_INFO):
            yield from filter(None, map(_found, files))

    def batches(self, word: str, namespace: int, wanted: Mapping[str, Any]) -> Iterator[list[Page]]:
        # In quotes, nothing in a word is read as search syntax.
        phrase = word.replace("\\", " ").replace('"', " ")
        search = {"gsrsearch": f'"{phrase}"', "gsrnamespace": namespace, "gsrlimit": PAGE_SIZE}
        return self.query({"generator": "search", **search, **wanted})

    def query(self, parameters: Mapping[str, Any]) -> Iterator[list[Page]]:
        """Pages by search rank. One batch's properties may be spread over several replies."""
        pages: dict[str, Page] = defaultdict(dict)
        following: Mapping[str, Any] = {}
        for _ in range(MOST_REQUESTS):
            reply = self.ask(
                {"action": "query", "format": "json", "formatversion": 2, **parameters, **following}
            )
            if "error" in reply:
                raise FetchError(f"API error {reply['error'].get('code')!s:.40}", retryable=True)
            for page in reply.get("query", {}).get("pages", ()):
                pages[page["title"]] |= page
            following = reply.get("continue", {})
            if "batchcomplete" in reply or not following:
                yield sorted(pages.values(), key=lambda page: page.get("index", 0))
                pages.clear()
            if not following:
                return


class Wikipedia(Commons):
    def search(self, word: str) -> Iterator[Found]:
        wanted = {"prop": "pageimages", "piprop": "name", "pilicense": "free", "pilimit": PAGE_SIZE}
        for articles in self.batches(word, namespace=0, wanted=wanted):
            names = dict.fromkeys(
                each["pageimage"].replace("_", " ") for each in articles if "pageimage" in each
            )
            if not names:
                continue
            titles = "|".join(f"File:{name}" for name in names)
            # The reply spells the namespace in the wiki's own language.
            files = {
                file["title"].partition(":")[2]: file
                for batch in self.query({"titles": titles, **_IMAGE_INFO})
                for file in batch
            }
            yield from filter(None, (_found(files.get(name, {})) for name in names))


def _found(file: Page) -> Found | None:
    info = (file.get("imageinfo") or [{}])[0]
    # Sound files and documents get an icon or a first page for a thumbnail.
    if "thumburl" not in info or info.get("mediatype", "BITMAP") not in ("BITMAP", "DRAWING"):
        return None
    details = info.get("extmetadata") or {}
    licence, author = (
        html_text(str(details.get(key, {}).get("value", "")))
        for key in ("LicenseShortName", "Artist")
    )
    return Found(
        info["thumburl"], info.get("descriptionurl", ""), licence, " ".join(author.split())
    )
