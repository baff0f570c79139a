"""A bare word list, whose images an image search finds."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace

from engine.api.arguments import with_checked_options
from engine.options import choose
from index_config.errors import InputError
from index_config.place import is_url
from index_config.words import spelling, storable, word_fault
from ingest.archives import origin_of
from ingest.options import Options, Service
from ingest.pipeline import Source
from ingest.providers.base import Found, Provider
from ingest.providers.searxng import Searxng, searxng_endpoint
from ingest.providers.wikimedia import (
    COMMONS,
    DOWNLOADS_AT_ONCE,
    Commons,
    Wikipedia,
    wikipedia_endpoint,
)
from ingest.record import Credit, Record, Unusable, Url
from ingest.run import Run
from ingest.web.errors import FetchError

USUAL_IMAGES = 20
# Results beyond the limit stand in for those that fail or are filtered out.
RESULTS_PER_IMAGE = 2.5
FAILURES_IN_A_ROW = 5
# Stored after a search's results, except by release 0.2.
REPLY_FORMAT = 2


@with_checked_options
class Search(Source):
    """`endpoint` is a SearXNG instance, or replaces Wikimedia's own API address."""

    def __init__(
        self,
        words: Sequence[str],
        provider: str = Service.WIKIMEDIA,
        endpoint: str | None = None,
        options: Options | None = None,
    ) -> None:
        self._words, self._service = (
            list(dict.fromkeys(map(spelling, words))),
            choose(Service, provider),
        )
        self._endpoint, options = endpoint, options or Options()
        if (endpoint or self._service == Service.SEARXNG) and not is_url(endpoint or ""):
            raise InputError(
                "Give the service's address, such as `endpoint` http://localhost:8888."
            )
        self.options = replace(options, max_images=options.max_images or USUAL_IMAGES)
        if self._service != Service.SEARXNG:
            self.options = replace(self.options, per_host=min(options.per_host, DOWNLOADS_AT_ONCE))

    def __str__(self) -> str:
        return "The word list"

    def survey(self, run: Run, model: str) -> None:
        """How many images there are is known only as the searches are made."""

    def records(self, run: Run) -> Iterator[Record]:
        provider, failures = self._provider(run), 0
        wanted = round(RESULTS_PER_IMAGE * (self.options.max_images or USUAL_IMAGES))
        origin = f"search:{origin_of(provider.endpoint)}"
        words = [word for word in self._words if word in run.shard]
        for done, word in enumerate(words, start=1):
            run.writer.progress("Searching", done, len(words))
            try:
                results = [] if word_fault(word) else _results(provider, word, wanted, origin)
            except FetchError as error:
                yield Record(word, origin, Unusable(f"search: {error.cause}", retryable=True))
                if (failures := failures + 1) == FAILURES_IN_A_ROW:
                    cause = f"{failures} searches in a row failed: {error.cause}"
                    yield Record("", origin, Unusable(cause, incomplete=True))
                    return
                continue
            failures = 0
            if not results:
                yield Record(word, origin, Unusable("no images found"))
            for rank, found in enumerate(results, start=1):
                page = Url(found.page_url) if provider.filters_pages and found.page_url else None
                credit = Credit(found.page_url, found.licence, found.author)
                yield Record(word, found.image_url, Url(found.image_url), rank, page, credit)

    def _provider(self, run: Run) -> Provider:
        if self._service == Service.SEARXNG:
            return Searxng(run, searxng_endpoint(self._endpoint or ""))
        if self._service == Service.COMMONS:
            return Commons(run, self._endpoint or COMMONS)
        return Wikipedia(run, self._endpoint or wikipedia_endpoint(run.language))


def _results(provider: Provider, word: str, wanted: int, origin: str) -> list[Found]:
    """A search is made once, unless more results are wanted or it found none and is retried."""
    run = provider.run
    if stored := run.writer.items.search_reply(run.language, word, origin):
        asked, rows, *is_current = json.loads(stored)
        kept = [Found(*row) for row in rows]
        is_enough = (asked >= wanted or len(kept) < asked) and (
            kept or not run.options.retry_failed
        )
        if is_enough and (is_current or not provider.doubts(kept, asked)):
            return kept[:wanted]
    found: dict[str, list[str]] = {}
    try:
        for result in provider.search(word):
            found.setdefault(result.image_url, [storable(text) for text in astuple(result)])
            if len(found) == wanted:
                break
    except (AttributeError, KeyError, TypeError, ValueError):
        raise FetchError("the reply has an unexpected form", retryable=True) from None
    run.writer.items.record_search(
        run.language, word, origin, json.dumps([wanted, list(found.values()), REPLY_FORMAT])
    )
    return [Found(*row) for row in found.values()]
