"""From a request to an endpoint or a file of the page, and back."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from functools import partial
from importlib import resources
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from cli.fields import NAMES
from cli.web import messages as m
from cli.web.access import Access
from cli.web.adding import Adding
from cli.web.api import Api
from cli.web.editing import Editing
from cli.web.endpoints import MAX_JSON_BYTES, MAX_UPLOAD_BYTES, Endpoint
from cli.web.errors import Refusal, describe
from cli.web.openapi import description
from cli.web.publishing import Publishing
from cli.web.reviewing import Reviewing
from cli.web.workers import Lane, Workers
from engine import Index
from engine.lookup.credits import public_origin, web_link
from index_config.errors import PictolexError

PAGES = ("/", "/picture", "/add", "/browse", "/review", "/publish")
GROUPS = (Api, Adding, Editing, Reviewing, Publishing)
UPLOADS_IN_MEMORY, SECONDS_TO_SEND = 4, 300
_OUTSIDE_THE_API = "/{path:(?!api/|static/).*}"
_MEDIA_TYPES = {
    "html": "text/html",
    "css": "text/css",
    "js": "text/javascript",
    "svg": "image/svg+xml",
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
        "connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Server": "Pictolex",
}
_MADE_PUBLIC: dict[str, Callable[[str], str]] = {"origin": public_origin, "page_url": web_link}


class App:
    def __init__(self, index: Index, access: Access) -> None:
        self._index, self._access, self._workers = index, access, Workers()
        self._groups = [group(index, self._workers.progress) for group in GROUPS]
        self._uploads = asyncio.Semaphore(UPLOADS_IN_MEMORY)

    def application(self) -> web.Application:
        app = web.Application(middlewares=[self._guard])
        open_to_all = (
            Endpoint("GET", "/api/health", Lane.QUICK, self.health, m.Ask, m.Health),
            Endpoint("POST", "/api/session", Lane.QUICK, self.sign_in, m.SignIn, m.Health),
        )
        app.router.add_get("/api/health", self.health)
        app.router.add_post("/api/session", self.sign_in)
        endpoints = [each for group in self._groups for each in group.endpoints()]
        for each in endpoints:
            app.router.add_route(each.method, each.path, partial(self._call, each))

        # Files are read here once, so nothing in a request ever names one.
        described = json.dumps(description(endpoints, open_to_all)).encode()
        app.router.add_get("/api/openapi.json", _constant(described, "application/json"))
        for file in resources.files(__package__).joinpath("static").iterdir():
            if file.name == "index.html":
                app.router.add_get(_OUTSIDE_THE_API, partial(self._page, file.read_bytes()))
            elif media_type := _MEDIA_TYPES.get(file.name.rpartition(".")[2]):
                app.router.add_get(f"/static/{file.name}", _constant(file.read_bytes(), media_type))
        app.on_shutdown.append(self._interrupt)
        app.on_cleanup.append(self._close)
        return app

    async def health(self, request: web.Request) -> web.Response:
        """Whether the server is up. It never waits for the index."""
        return _json(m.Health("ok", self._workers.activity))

    async def sign_in(self, request: web.Request) -> web.Response:
        """Exchange the token for a cookie, which lasts until the browser closes."""
        if not self._access.is_token(m.SignIn.model_validate_json(await _json_body(request)).token):
            raise Refusal(401, "unauthorized", "That is not this server's token.")
        response = _json(m.Health("ok"))
        response.set_cookie(
            self._access.cookie(request),
            self._access.session,
            httponly=True,
            samesite="Strict",
            secure=request.headers.get("Origin", "").startswith("https:"),
        )
        return response

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            self._access.check(request)
            response = await handler(request)
        except Exception as error:
            status, reply = describe(error, self._index)
            # A person who opens an address is not shown JSON.
            for_person = request.headers.get("Accept", "").startswith("text/html")
            response = (
                web.Response(text=reply.error, status=status)
                if for_person
                else _json(reply, status)
            )
            if isinstance(error, web.HTTPMethodNotAllowed):
                response.headers["Allow"] = error.headers["Allow"]
        if response.status == 401:
            response.headers["WWW-Authenticate"] = "Bearer"
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    async def _page(self, page: bytes, request: web.Request) -> web.Response:
        """The page holds no data. It asks for the token, and explains a wrong address."""
        status = 200 if f"/{request.path.strip('/').lower()}" in PAGES else 404
        status = status if self._access.admits(request) else 401
        return web.Response(body=page, status=status, content_type="text/html", charset="utf-8")

    async def _call(self, endpoint: Endpoint, request: web.Request) -> web.Response:
        if not self._access.admits(request):
            raise Refusal(401, "unauthorized", "This server needs its token.")
        if endpoint.takes_json:
            ask = endpoint.ask.model_validate_json(await _json_body(request))
        else:
            given = {name: value for name, value in request.query.items() if value}
            ask = endpoint.ask.model_validate(given | dict(request.match_info))

        def answer(*upload: bytes) -> web.Response:
            try:
                reply = endpoint.handler(ask, *upload)
            except PictolexError as error:
                status, failure = describe(error, self._index)
                return _json(failure, status)
            return _file(reply) if isinstance(reply, m.File) else _json(reply)

        if endpoint.upload:
            _check_size(request.content_length or 0, MAX_UPLOAD_BYTES)
            async with self._uploads:
                upload = await _body(request, MAX_UPLOAD_BYTES)
                return await self._workers.run(endpoint.lane, partial(answer, upload))
        # A lookup that nobody waits for leaves the queue, but a decision is always kept.
        work = self._workers.run(endpoint.lane, answer)
        return await (work if endpoint.method == "GET" else asyncio.shield(work))

    async def _interrupt(self, app: web.Application) -> None:
        self._workers.interrupt()

    async def _close(self, app: web.Application) -> None:
        self._workers.close()
        for group in self._groups:
            group.close()


def _constant(body: bytes, media_type: str) -> Callable[[web.Request], Awaitable[web.Response]]:
    async def handler(request: web.Request) -> web.Response:
        return web.Response(body=body, content_type=media_type, charset="utf-8")

    return handler


def _json(reply: object, status: int = 200) -> web.Response:
    text = json.dumps(reply, default=_public_fields, separators=(",", ":"))
    return web.Response(text=text, status=status, content_type="application/json")


def _public_fields(result: object) -> dict[str, Any]:
    return {
        NAMES.get(name, name): _MADE_PUBLIC[name](value) if name in _MADE_PUBLIC else value
        for name, value in vars(result).items()
    }


def _file(file: m.File) -> web.Response:
    headers = (
        {"Content-Disposition": f'attachment; filename="{file.name}"'}
        if file.name
        else {"Cache-Control": "private, max-age=86400"}
    )
    return web.Response(body=file.data, content_type=file.media_type, headers=headers)


async def _json_body(request: web.Request) -> bytes:
    # A form on another site cannot send this type.
    if request.content_type != "application/json":
        raise Refusal(415, "bad_request", "Send the body as application/json.")
    return await _body(request, MAX_JSON_BYTES)


async def _body(request: web.Request, limit: int) -> bytes:
    _check_size(request.content_length or 0, limit)
    body = bytearray()
    try:
        async with asyncio.timeout(SECONDS_TO_SEND):
            async for chunk in request.content.iter_any():
                body += chunk
                _check_size(len(body), limit)
    except TimeoutError:
        raise Refusal(408, "bad_request", "The body took too long to arrive.") from None
    return bytes(body)


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise Refusal(413, "too_large", f"The body is over the limit of {limit // 2**20} MiB.")
