"""Who may ask: the Host, the Origin and the token."""

import hmac
import ipaddress
import re
import socket
from collections.abc import Iterable

from aiohttp import web

from cli.output import warn
from cli.web.errors import Refusal
from index_config.errors import InputError

SHORTEST_TOKEN = 16
_HOST = re.compile(r"(?:\[(?P<six>[^\]]+)\]|(?P<name>[^:\[\]]+))(?::\d{1,5})?")


class Access:
    """`names` are further host names that it is reached by, such as a proxy's."""

    def __init__(self, host: str, token: str | None = None, names: Iterable[str] = ()) -> None:
        self._names, self._local = {name.lower() for name in names}, _is_loopback(host)
        if token is None and (self._names or not self._local):
            raise InputError(
                "To be reached from other machines, it needs a token: set PICTOLEX_TOKEN to at "
                f"least {SHORTEST_TOKEN} random characters."
            )
        if token is not None and not re.fullmatch(f"[!-~]{{{SHORTEST_TOKEN},}}", token):
            raise InputError(
                f"The token must be at least {SHORTEST_TOKEN} ASCII characters, without spaces."
            )
        if not self._local:
            self._names |= {host.lower(), socket.gethostname().lower()}
        self.needs_token, self._token = token is not None, token or ""
        self._has_warned = False
        # Browsers send a cookie to every port of a host, so it must not be the token itself.
        self.session = hmac.new(self._token.encode(), b"session", "sha256").hexdigest()

    def check(self, request: web.Request) -> None:
        """Refuse what a page of another site could make a browser send."""
        host = request.headers.get("Host", "").lower()
        if not self._is_ours(host):
            if not self._has_warned:
                self._has_warned = True
                warn("A request came by an unknown host name. If it is yours, give --allow-host.")
            message = "Pictolex does not answer to that host name. Ask whoever runs it."
            raise Refusal(403, "forbidden_host", message)
        origin = request.headers.get("Origin")
        foreign = origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")
        # A link from elsewhere may open the page, but nothing of the API.
        elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        if foreign or (elsewhere and request.path.startswith("/api/")):
            raise Refusal(403, "forbidden_origin", "Pages of other sites may not use this server.")

    def admits(self, request: web.Request) -> bool:
        if not self.needs_token:
            return True
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self.is_token(bearer)
        return _same(request.cookies.get(self.cookie(request), ""), self.session)

    def is_token(self, given: str) -> bool:
        return self.needs_token and _same(given.strip(), self._token)

    @staticmethod
    def cookie(request: web.Request) -> str:
        return f"pictolex-{request.url.port}"

    def _is_ours(self, header: str) -> bool:
        if not (parts := _HOST.fullmatch(header)):
            return False
        host = parts["six"] or parts["name"]
        # Only a name can be pointed here by someone else's DNS.
        direct = not self._local and _address(host) is not None
        return direct or _is_loopback(host) or host in self._names


def _is_loopback(host: str) -> bool:
    return address.is_loopback if (address := _address(host)) else host.lower() == "localhost"


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _same(given: str, secret: str) -> bool:
    return given.isascii() and hmac.compare_digest(given, secret)
