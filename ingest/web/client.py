"""HTTP requests, with every redirect checked and each host's wishes kept."""

import asyncio
import random
import socket
import time
import urllib.request
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import aiohttp
from protego import Protego
from yarl import URL

from ingest.options import Options
from ingest.record import Url
from ingest.web.errors import FetchError, as_fetch_errors, status_error
from ingest.web.guard import public_socket, require_public
from ingest.web.hosts import Hosts
from ingest.web.manners import AGENT, forbids_use, seconds_to_wait, user_agent
from ingest.web.messages import Reply, Request

ATTEMPTS, FIRST_BACK_OFF_SECONDS, MOST_REDIRECTS = 3, 0.5, 5
REDIRECTS = {301, 302, 303, 307, 308}
ROBOTS_BYTES, ROBOTS_FAILURE_SECONDS, LONGEST_CRAWL_DELAY = 512 * 1024, 60, 10


@dataclass
class Allowance:
    """The seconds an item has left. Waiting for a turn does not use them."""

    seconds: float

    @asynccontextmanager
    async def spending(self) -> AsyncIterator[None]:
        started = time.monotonic()
        try:
            async with asyncio.timeout(self.seconds):
                yield
        finally:
            self.seconds -= time.monotonic() - started


class Client:
    def __init__(self, options: Options) -> None:
        self._options, self._hosts = options, Hosts(options.concurrency, options.per_host)
        self._proxies = urllib.request.getproxies()
        self._resolver = aiohttp.ThreadedResolver()
        # Separate pools, so a connection made for a trusted address never serves another kind.
        self._sessions = {
            trusted: aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    limit=0,
                    keepalive_timeout=4,
                    resolver=self._resolver,
                    socket_factory=None if trusted else public_socket,
                ),
                headers={"User-Agent": user_agent(options.contact)},
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(
                    total=None, sock_connect=options.timeout, sock_read=options.timeout
                ),
            )
            for trusted in (True, False)
        }

    async def get(self, request: Request) -> Reply:
        allowance, back_off = Allowance(self._options.timeout), FIRST_BACK_OFF_SECONDS
        for _ in range(ATTEMPTS - 1):
            try:
                return await self._attempt(request, allowance)
            except FetchError as error:
                if not error.passing or allowance.seconds <= back_off:
                    raise
            allowance.seconds -= back_off
            await asyncio.sleep(back_off * random.uniform(0.5, 1))
            back_off *= 3
        return await self._attempt(request, allowance)

    @asynccontextmanager
    async def response(
        self, request: Request, allowance: Allowance, headers: Mapping[str, str] | None = None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """The successful response at the end of any redirects, with its body yet to read."""
        with as_fetch_errors():
            url, trusted = URL(request.url.address), request.url.trusted
            for _ in range(MOST_REDIRECTS + 1):
                if url.scheme not in ("http", "https") or not url.raw_host:
                    raise FetchError("invalid URL")
                host, gap = self._hosts.named(url.raw_host), request.gap
                if request.crawling:
                    gap = await self._permitted_gap(url, trusted)
                async with self._hosts.turn(host, gap):
                    async with allowance.spending():
                        response = await self._send(url, trusted, headers)
                    async with response:
                        if response.status in REDIRECTS and "Location" in response.headers:
                            url, trusted = url.join(URL(response.headers["Location"])), False
                            continue
                        if response.status >= 300:
                            host.pause(seconds_to_wait(response.headers.get("Retry-After", "")))
                            raise status_error(response.status)
                        if request.crawling and forbids_use(
                            response.headers.getall("X-Robots-Tag", ())
                        ):
                            raise FetchError("forbidden by X-Robots-Tag")
                        yield response
                        return
            raise FetchError("too many redirects")

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def _attempt(self, request: Request, allowance: Allowance) -> Reply:
        async with self.response(request, allowance) as response, allowance.spending():
            body, too_long = bytearray(), (response.content_length or 0) > request.most_bytes
            while (request.cut or not too_long) and len(body) <= request.most_bytes:
                if not (chunk := await response.content.read(1 << 18)):
                    return Reply(bytes(body), response.charset)
                body += chunk
            if not request.cut:
                raise FetchError(f"response over {request.most_bytes >> 20} MiB")
            return Reply(bytes(body[: request.most_bytes]), response.charset)

    async def _send(
        self, url: URL, trusted: bool, headers: Mapping[str, str] | None
    ) -> aiohttp.ClientResponse:
        trusted, name = trusted or self._options.allow_private, url.raw_host or ""
        proxy = self._proxies.get(url.scheme) or self._proxies.get("all")
        if proxy and urllib.request.proxy_bypass(f"{name}:{url.port}"):
            proxy = None
        if proxy and not trusted:
            # The proxy dials, so check what can be checked here. Some names only it can resolve.
            with suppress(socket.gaierror):
                require_public(name)
            with suppress(OSError):
                for found in await self._resolver.resolve(name, family=socket.AF_UNSPEC):
                    require_public(found["host"])
        if proxy and "://" not in proxy:
            proxy = f"http://{proxy}"
        session = self._sessions[trusted or bool(proxy)]
        return await session.get(url, headers=headers, proxy=proxy, allow_redirects=False)

    async def _permitted_gap(self, url: URL, trusted: bool) -> float:
        """The delay that robots.txt asks for, if it allows the URL at all."""
        host, key = self._hosts.named(url.raw_host or ""), (str(url.origin()), trusted)
        async with host.reading_robots:
            rules, read_at = host.robots.get(key, (None, 0))
            stale = (
                isinstance(rules, FetchError)
                and time.monotonic() - read_at > ROBOTS_FAILURE_SECONDS
            )
            if rules is None or stale:
                rules = await self._read_robots(Url(str(url.join(URL("/robots.txt"))), trusted))
                host.robots[key] = rules, time.monotonic()
        if isinstance(rules, FetchError):
            raise FetchError(rules.cause, retryable=rules.retryable)
        if not rules.can_fetch(str(url), AGENT):
            raise FetchError("forbidden by robots.txt")
        return min(float(rules.crawl_delay(AGENT) or 0), LONGEST_CRAWL_DELAY)

    async def _read_robots(self, url: Url) -> Protego | FetchError:
        """As RFC 9309 has it: no file allows everything, and an unreachable one nothing."""
        try:
            reply = await self.get(Request(url, ROBOTS_BYTES, cut=True, crawling=False))
        except FetchError as error:
            if not error.retryable:
                return Protego.parse("")
            return (
                FetchError(f"robots.txt: {error.cause}", retryable=True) if error.status else error
            )
        return Protego.parse(reply.body.decode("utf-8-sig", errors="replace"))
