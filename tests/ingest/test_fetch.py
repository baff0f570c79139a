"""The fetcher, against servers on loopback only."""

import gzip
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from email.utils import formatdate
from itertools import repeat

import aiohttp
import pytest

from ingest import Options
from ingest.record import Url
from ingest.web import client
from ingest.web.errors import FetchError
from ingest.web.fetcher import Fetcher
from ingest.web.guard import is_public
from ingest.web.manners import forbids_use, seconds_to_wait
from ingest.web.messages import Request
from tests.support.server import Reply, Server, in_turn


@pytest.fixture(autouse=True)
def short_back_off(monkeypatch):
    monkeypatch.setattr(client, "FIRST_BACK_OFF_SECONDS", 0.01)


@pytest.fixture
def every_name_is_loopback(monkeypatch):
    async def resolve(self, host, port=0, family=0):
        found = {"hostname": host, "host": "127.0.0.1", "port": port}
        return [found | {"family": socket.AF_INET, "proto": 0, "flags": 0}]

    monkeypatch.setattr(aiohttp.ThreadedResolver, "resolve", resolve)


def fetch(address, trusted=True, **options):
    """The body, or the error."""
    with closing(Fetcher(Options(**options))) as fetcher:
        try:
            return fetcher.get(Request(Url(address, trusted), 1 << 20)).body
        except FetchError as error:
            return error


def test_it_says_who_it_is_and_sends_no_cookies(server):
    server.routes |= {"/robots.txt": Reply(headers={"Set-Cookie": "a=b"}), "/a": b"body"}
    assert fetch(f"{server.url}/a", contact="me@example.org") == b"body"
    headers = server.asked("/a")[0].headers
    assert headers["User-Agent"].startswith("Pictolex")
    assert "me@example.org" in headers["User-Agent"]
    assert "Cookie" not in headers


@pytest.mark.parametrize(
    ("status", "tries", "retryable"),
    [(404, 1, False), (403, 1, False), (501, 1, True), (503, 3, True), (429, 3, True)],
)
def test_it_retries_only_where_that_can_help(server, status, tries, retryable):
    server.routes["/a"] = Reply(status=status)
    error = fetch(f"{server.url}/a")
    assert (error.cause, error.retryable, len(server.asked("/a"))) == (
        f"HTTP {status}",
        retryable,
        tries,
    )


def test_it_waits_as_long_as_it_is_asked_to(server):
    cut = Reply(iter([b"bo"]), headers={"Content-Length": 4})
    server.routes["/a"] = in_turn(Reply(status=429, headers={"Retry-After": 1}), cut, b"body")
    assert fetch(f"{server.url}/a") == b"body"
    first, second, _ = server.asked("/a")
    assert second.at - first.at >= 1
    server.routes["/b"] = Reply(status=503, headers={"Retry-After": 86_400})
    assert fetch(f"{server.url}/b").cause == "the host asked for a long pause"
    assert len(server.asked("/b")) == 1
    assert seconds_to_wait(formatdate(time.time() + 60, usegmt=True)) == pytest.approx(60, abs=2)
    assert seconds_to_wait("soon") == 0


def test_endless_slow_and_inflating_responses_are_refused(server):
    def drip():
        for _ in range(200):
            time.sleep(0.05)
            yield b"x"

    server.routes |= {
        "/endless": Reply(repeat(b"x" * 65_536, 100_000)),
        "/declared": Reply(drip(), headers={"Content-Length": 1 << 40}),
        "/inflating": Reply(gzip.compress(bytes(32 << 20)), headers={"Content-Encoding": "gzip"}),
        "/slow": Reply(drip()),
        "/loop": Reply(status=302, headers={"Location": "/loop"}),
        "/file": Reply(status=302, headers={"Location": "file:///picture.png"}),
    }
    causes = {
        path: fetch(server.url + path, timeout=1, allow_private=True).cause
        for path in server.routes
    }
    assert list(causes.values()) == [
        *["response over 1 MiB"] * 3,
        "timed out",
        "too many redirects",
        "invalid URL",
    ]


def test_robot_rules(server):
    server.routes |= {
        "/robots.txt": b"User-agent: *\nDisallow: /\n\nUser-agent: pictolex\nDisallow: /closed\n",
        "/open": b"body",
        "/moved": Reply(status=301, headers={"Location": "/closed"}),
        "/tagged": Reply(b"body", headers={"X-Robots-Tag": "noimageai"}),
    }
    assert fetch(f"{server.url}/open") == b"body"
    for path in ("/closed", "/moved"):
        assert fetch(server.url + path, allow_private=True).cause == "forbidden by robots.txt"
    assert not server.asked("/closed")
    assert fetch(f"{server.url}/tagged").cause == "forbidden by X-Robots-Tag"
    server.routes["/robots.txt"] = Reply(status=500)
    error = fetch(f"{server.url}/open")
    assert (error.cause, error.retryable) == ("robots.txt: HTTP 500", True)


@pytest.mark.parametrize(
    ("tag", "forbidden"),
    [
        ("NoIndex", True),
        ("nofollow, noai", True),
        ("pictolex: none", True),
        ("unavailable_after: 25 Jun 2030 15:00:00 PST, noindex", True),
        ("otherbot: nofollow, noindex", False),
        ("max-image-preview: none", False),
    ],
)
def test_robot_tags(tag, forbidden):
    assert forbids_use([tag]) == forbidden


@pytest.mark.parametrize(("options", "most"), [({"per_host": 3}, 3), ({"concurrency": 2}, 2)])
def test_concurrency_is_bounded_and_waiting_costs_no_time_allowance(server, options, most):
    lock, open_now, peaks = threading.Lock(), [], []

    def slowly(request):
        with lock:
            open_now.append(request)
            peaks.append(len(open_now))
        time.sleep(0.1)
        open_now.remove(request)
        return b"body"

    server.routes["/a"] = slowly
    with (
        closing(Fetcher(Options(timeout=1, **options))) as fetcher,
        ThreadPoolExecutor(36) as threads,
    ):
        replies = list(threads.map(fetcher.get, [Request(Url(f"{server.url}/a", True), 99)] * 36))
    assert {reply.body for reply in replies} == {b"body"}
    assert max(peaks) == most
    assert len(server.asked("/robots.txt")) == 1


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "images.test", "[::ffff:127.0.0.1]", "0x7f.1", "2130706433"]
)
def test_found_and_redirected_addresses_never_reach_loopback(server, every_name_is_loopback, host):
    with Server() as inner:
        inner.routes["/secret"] = b"secret"
        secret = f"http://{host}:{inner.server_port}/secret"
        server.routes["/moved"] = Reply(status=302, headers={"Location": secret})
        for error in (fetch(secret, trusted=False), fetch(f"{server.url}/moved")):
            assert error.cause.startswith(("private address", "invalid URL"))
        assert not inner.requests
        if host in ("127.0.0.1", "images.test"):
            assert fetch(f"{server.url}/moved", allow_private=True) == b"secret"


def test_which_addresses_are_public():
    private = "10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1"
    others = "0.0.0.0 224.0.0.1 ::1 fe80::1 fd00::1"
    carried = "::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::10.0.0.1"
    assert not any(map(is_public, f"{private} {others} {carried}".split()))
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]))


def test_proxies_come_from_the_environment(server, every_name_is_loopback, monkeypatch):
    server.routes["/a"] = b"body"
    monkeypatch.setenv("http_proxy", server.url)
    assert fetch("http://images.test/a") == b"body"
    assert server.asked("/a")[0].path == "http://images.test/a"
    assert fetch("http://images.test/a", trusted=False).cause.startswith("private address")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert fetch(f"{server.url}/a") == b"body"
    assert [request.path for request in server.asked("/a")[1:]] == ["/a"]


def test_a_long_download_is_taken_up_where_it_broke_off(server):
    data = bytes(range(256)) * 4000

    def ranged(request):
        if "Range" not in request.headers:
            return Reply(
                iter([data[:300_000]]), headers={"Content-Length": len(data), "ETag": '"1"'}
            )
        assert request.headers["If-Range"] == '"1"'
        return Reply(data[int(request.headers["Range"][6:-1]) :], status=206)

    server.routes["/a.tgz"] = ranged
    with closing(Fetcher(Options())) as fetcher, fetcher.stream(f"{server.url}/a.tgz") as stream:
        assert stream.read() == data
