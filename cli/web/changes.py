"""Requests that change the index, which a page sends again if it hears no answer."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from pydantic import Field

from cli.web import messages as m
from cli.web.endpoints import Endpoints, endpoint
from cli.web.workers import Lane
from engine import Index
from engine.progress import Progress
from index_config.schema import content_hash

REPLIES_KEPT = 1000
Handler = TypeVar("Handler", bound=Callable[..., object])


class Change(m.Ask):
    request_id: str = Field(
        "", max_length=64, description="Sent again with the same id, it is carried out once."
    )


class Changing(Endpoints):
    def __init__(self, index: Index, progress: Progress) -> None:
        super().__init__(index, progress)
        self.replies: dict[bytes, object] = {}


def change(path: str) -> Callable[[Handler], Callable[..., object]]:
    """A POST on the one thread that writes, so a repeat waits for the first and gets its reply."""

    def register(handler: Handler) -> Callable[..., object]:
        @wraps(handler)
        def once(self: Changing, ask: Change) -> Any:
            if not ask.request_id:
                return handler(self, ask)
            key = content_hash(f"{path} {ask.model_dump_json()}".encode())
            if key not in self.replies:
                self.replies[key] = handler(self, ask)
                if len(self.replies) > REPLIES_KEPT:
                    del self.replies[next(iter(self.replies))]
            return self.replies[key]

        return endpoint("POST", path, Lane.WRITE)(once)

    return register
