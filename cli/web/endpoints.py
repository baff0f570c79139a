"""What an endpoint is. Its annotations check each request, and make the OpenAPI description."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, get_type_hints

from cli.web import messages as m
from cli.web.workers import Lane
from engine import Index
from engine.progress import Progress

MAX_UPLOAD_BYTES, MAX_JSON_BYTES = 32 * 2**20, 2**20
MAX_FILES = 200
Handler = TypeVar("Handler", bound=Callable[..., object])


@dataclass(frozen=True)
class Endpoint:
    """A POST takes its `ask` as JSON, unless its body is an `upload`."""

    method: str
    path: str
    lane: Lane
    handler: Callable[..., object]
    ask: type[m.Ask]
    reply: Any
    upload: bool = False

    @property
    def takes_json(self) -> bool:
        return self.method == "POST" and not self.upload


_ROUTES: dict[object, tuple[str, str, Lane]] = {}


def endpoint(method: str, path: str, lane: Lane = Lane.QUICK) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        _ROUTES[handler] = method, f"/api/{path}", lane
        return handler

    return register


class Endpoints:
    """A group of endpoints. Each server has one of its own, which several threads call."""

    def __init__(self, index: Index, progress: Progress) -> None:
        self.index, self.progress = index, progress

    def endpoints(self) -> list[Endpoint]:
        found = []
        for name, handler in vars(type(self)).items():
            if callable(handler) and handler in _ROUTES:
                hints = get_type_hints(handler)
                shapes = hints["ask"], hints["return"], "upload" in hints
                found.append(Endpoint(*_ROUTES[handler], getattr(self, name), *shapes))
        return found

    def close(self) -> None:
        """The server has stopped."""
