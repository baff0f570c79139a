"""Requests to a Qdrant server: each is safe to repeat, and fails with one line and no key in it."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, TypeVar

import httpx
from qdrant_client import QdrantClient, models
from qdrant_client.common.client_exceptions import QdrantException, ResourceExhaustedResponse
from qdrant_client.http.exceptions import (
    ApiException,
    ResponseHandlingException,
    UnexpectedResponse,
)
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_before_delay
from tenacity.wait import wait_random_exponential

from index_config.errors import InputError, StoreError
from index_config.place import (
    KEY_VARIABLE,
    REPLICAS_VARIABLE,
    SHARDS_VARIABLE,
    ServerPlace,
    count_setting,
)

# A server that has never answered is given up on quickly. One that has may only be busy.
FIRST_SECONDS, REQUEST_SECONDS, RETRY_SECONDS = 3, 60, 180
# Qdrant refuses a body over 32 MiB.
BATCH_BYTES = 8 << 20
# A collection's metadata has this, or it is someone else's.
OURS = {"pictolex": True}
_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}
_BACK_OFF = wait_random_exponential(0.1, 10)
Reply = TypeVar("Reply")
Row = TypeVar("Row")


class _UnappliedError(QdrantException):
    """The server logged a write, and did not apply it in time."""


class Connection:
    def __init__(self, place: ServerPlace) -> None:
        self.place, self._key = place, os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch("[ -~]*", self._key):
            raise InputError(f"{KEY_VARIABLE} has a character that no API key has.")
        self._answered = False

    def call(self, request: Callable[[QdrantClient], Reply]) -> Reply:
        if not self._answered:
            client, side = self._open(FIRST_SECONDS), self.place.collection()
            try:
                self._try(lambda: client.collection_exists(side), FIRST_SECONDS)
            finally:
                client.close()
            self._answered = True
        return self._try(lambda: request(self._client), RETRY_SECONDS)

    def write(self, method: Callable[..., models.UpdateResult], name: str, **options: Any) -> None:
        """Call a method of the client on a collection, and return once the write is applied."""

        def applied(client: QdrantClient) -> None:
            # Ordered through a leader, so that replicas agree when two workers write one point.
            reply = method(client, name, wait=True, ordering=models.WriteOrdering.MEDIUM, **options)
            if reply.status != models.UpdateStatus.COMPLETED:
                raise _UnappliedError(f"a write ended as {reply.status.value}")

        self.call(applied)

    def scroll(self, name: str, page: int, **options: Any) -> Iterator[list[models.Record]]:
        options |= {"limit": page, "offset": None}
        while True:
            records, options["offset"] = self.call(lambda client: client.scroll(name, **options))
            yield records
            if options["offset"] is None:
                return

    def values(self, name: str, field: str) -> list[str]:
        """Each value that an indexed keyword has."""
        count = self.call(lambda client: client.count(name)).count
        found = self.call(lambda client: client.facet(name, field, limit=max(1, count)))
        return [str(hit.value) for hit in found.hits if hit.count]

    def exists(self, name: str) -> bool:
        if not self.call(lambda client: client.collection_exists(name)):
            return False
        metadata = self.call(lambda client: client.get_collection(name)).config.metadata or {}
        if not OURS.items() <= metadata.items():
            raise StoreError(
                f"The collection {name} at {self.place.server} was not made by Pictolex, and is "
                "left alone. End the URL with another index name."
            )
        return True

    def ensure(self, name: str, indexes: Mapping[str, Any], **config: Any) -> None:
        """Make the collection and its payload indexes, or finish what another worker began."""
        if not self.exists(name):
            replicas = count_setting(REPLICAS_VARIABLE)
            config |= {
                "shard_number": count_setting(SHARDS_VARIABLE),
                "replication_factor": replicas,
                "write_consistency_factor": replicas and replicas // 2 + 1,
            }
            try:
                self.call(lambda client: client.create_collection(name, metadata=OURS, **config))
            except StoreError:
                if not self.exists(name):
                    raise
        present = self.call(lambda client: client.get_collection(name)).payload_schema
        for field in indexes.keys() - present.keys():
            self.write(
                QdrantClient.create_payload_index,
                name,
                field_name=field,
                field_schema=indexes[field],
            )

    def close(self) -> None:
        if client := self.__dict__.pop("_client", None):
            client.close()

    @cached_property
    def _client(self) -> QdrantClient:
        return self._open(REQUEST_SECONDS)

    def _open(self, seconds: int) -> QdrantClient:
        return QdrantClient(
            self.place.server,
            timeout=seconds,
            headers={"api-key": self._key} if self._key else None,
            check_compatibility=False,
            # This only spares a search of every point for text to embed, of which there is none.
            cloud_inference=True,
            limits=httpx.Limits(),
        )

    def _try(self, request: Callable[[], Reply], seconds: float) -> Reply:
        retrying = Retrying(
            retry=retry_if_exception(_may_pass),
            wait=_pause,
            stop=stop_before_delay(seconds),
            reraise=True,
        )
        try:
            return retrying(request)
        except (ApiException, QdrantException, ValueError, AssertionError) as error:
            message = f"The Qdrant server at {self.place.server} {self._cause(error)}."
            raise StoreError(message) from None

    def _cause(self, error: Exception) -> str:
        if isinstance(error, UnexpectedResponse):
            try:
                detail = self._quoted(json.loads(error.content)["status"]["error"])
            except (ValueError, KeyError, TypeError):
                detail = self._quoted(error.reason_phrase)
            if error.status_code not in (401, 403):
                return f"answered {error.status_code}: {detail}"
            fault = f"refused the key in {KEY_VARIABLE}" if self._key else f"wants {KEY_VARIABLE}"
            return f"{fault} ({detail})"
        if isinstance(error, QdrantException):
            return f"is overloaded: {self._quoted(error)}"
        if isinstance(source := getattr(error, "source", None), httpx.TransportError):
            return f"cannot be reached: {self._quoted(source) or type(source).__name__}"
        return "gave a reply that is not Qdrant's"

    def _quoted(self, remark: object) -> str:
        text = str(remark).replace(self._key, "***") if self._key else str(remark)
        return " ".join(text.split())[:300].rstrip(".")


def batches(rows: Iterable[Row], size: Callable[[Row], int]) -> Iterator[list[Row]]:
    """Runs of rows that fit one request, given each row's bytes as JSON."""
    batch: list[Row] = []
    total = 0
    for row in rows:
        if batch and total + size(row) > BATCH_BYTES:
            yield batch
            batch, total = [], 0
        batch.append(row)
        total += size(row)
    if batch:
        yield batch


def one_of(field: str, values: Iterable[str]) -> models.Filter:
    condition = models.FieldCondition(key=field, match=models.MatchAny(any=list(values)))
    return models.Filter(must=[condition])


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, UnexpectedResponse):
        return error.status_code in _PASSING_STATUSES
    if isinstance(error, ResponseHandlingException):
        return isinstance(error.source, httpx.TransportError)
    return isinstance(error, QdrantException)


def _pause(state: RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    asked = error.retry_after_s if isinstance(error, ResourceExhaustedResponse) else 0
    return max(asked, _BACK_OFF(state))
