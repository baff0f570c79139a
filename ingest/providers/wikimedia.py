"""Wikimedia's Action API: the lead images of a Wikipedia's articles, or files on Commons."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import quote

from index_config.errors import InputError
from ingest.pages import html_text
from ingest.providers.base import Found, Provider, usual_code
from ingest.web.errors import FetchError

COMMONS = "https://commons.wikimedia.org/w/api.php"
# The API scales at most 50 images a reply, and serves only standard widths.
PAGE_SIZE, WIDTH, MOST_REQUESTS = 50, 330, 10
DOWNLOADS_AT_ONCE = 2
# Servers refuse an address of over 8 KB, and a continuation may repeat one title in it.
MOST_TITLE_BYTES = 6000
_IMAGE_INFO = {
    "prop": "imageinfo",
    "iiprop": "url|extmetadata|mediatype",
    "iiurlwidth": WIDTH,
    "iiextmetadatafilter": "LicenseShortName|Artist",
}
# Wikipedias that are not under their language's usual code. Only the first six are told by more
# than the language itself.
_SUBDOMAINS = {
    "be-tarask": "be-tarask",
    "en-simple": "simple",
    "jv-x-bms": "map-bms",
    "nap-x-tara": "roa-tara",
    "nds-NL": "nds-nl",
    "sr-Latn": "sh",
    "ak": "tw",
    "bho": "bh",
    "bik": "bcl",
    "bua": "bxr",
    "cbk": "cbk-zam",
    "chm": "mhr",
    "egl": "eml",
    "fat": "fat",
    "fil": "tl",
    "gsw": "als",
    "knc": "knc",
    "kok": "gom",
    "lah": "pnb",
    "lzh": "zh-classical",
    "nan": "zh-min-nan",
    "nb": "no",
    "nrf": "nrm",
    "pbt": "ps",
    "rgn": "eml",
    "rom": "rmy",
    "rup": "roa-rup",
    "sgs": "bat-smg",
    "vro": "fiu-vro",
    "yue": "zh-yue",
    "zza": "diq",
}
# The code of Narom, which has no Wikipedia, is taken by the Norman one.
_TAKEN = "nrm"
Page = dict[str, Any]


def wikipedia_endpoint(language: str) -> str:
    if (usual := usual_code(language)) in (None, _TAKEN):
        raise InputError(f"There is no Wikipedia in {language}. Use `provider` commons or searxng.")
    codes = (language, language.partition("-")[0], usual)
    wiki = next((_SUBDOMAINS[code] for code in codes if code in _SUBDOMAINS), usual)
    return f"https://{wiki}.wikipedia.org/w/api.php"


class Commons(Provider):
    seconds_apart = 60 / 200

    def doubts(self, found: list[Found], wanted: int) -> bool:
        # A file's upload history was followed, to its oldest version or until the search gave up.
        return len(found) < wanted or any("/archive/" in each.image_url for each in found)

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
            if "iistart" in following and all("imageinfo" in page for page in pages.values()):
                # What follows is a lone file's older uploads. A batch of one is also the last.
                following = {}
            if "batchcomplete" in reply or not following:
                yield sorted(pages.values(), key=lambda page: page.get("index", 0))
                pages.clear()
            if not following:
                return
        if pages:
            raise FetchError("the reply did not end", retryable=True)


class Wikipedia(Commons):
    def search(self, word: str) -> Iterator[Found]:
        wanted = {"prop": "pageimages", "piprop": "name", "pilicense": "free", "pilimit": PAGE_SIZE}
        for articles in self.batches(word, namespace=0, wanted=wanted):
            names = dict.fromkeys(
                each["pageimage"].replace("_", " ") for each in articles if "pageimage" in each
            )
            for some in _few_enough(names):
                titles = "|".join(f"File:{name}" for name in some)
                # The reply spells the namespace in the wiki's own language.
                files = {
                    file["title"].partition(":")[2]: file
                    for batch in self.query({"titles": titles, **_IMAGE_INFO})
                    for file in batch
                }
                yield from filter(None, (_found(files.get(name, {})) for name in some))


def _few_enough(names: Iterable[str]) -> Iterator[list[str]]:
    """Runs of file names that fit in an address, where one letter can take twelve bytes."""
    some: list[str] = []
    for name in names:
        if some and len(quote("|File:".join([*some, name]))) > MOST_TITLE_BYTES:
            yield some
            some = []
        some.append(name)
    if some:
        yield some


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
