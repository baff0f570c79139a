"""Why a fetch failed, in few enough causes to count by, and whether trying again can help."""

from collections.abc import Iterator
from contextlib import contextmanager

from ingest.web.guard import PrivateAddressError

PASSING_STATUSES = {408, 425, 429, 500, 502, 503, 504}


class FetchError(Exception):
    """A `retryable` failure may pass by the next run, and one that is `passing` within seconds."""

    def __init__(
        self, cause: str, *, retryable: bool = False, passing: bool = False, status: int = 0
    ) -> None:
        super().__init__(cause)
        self.cause, self.passing, self.status = cause, passing, status
        self.retryable = retryable or passing


def status_error(status: int) -> FetchError:
    return FetchError(
        f"HTTP {status}", retryable=status >= 500, passing=status in PASSING_STATUSES, status=status
    )


@contextmanager
def as_fetch_errors() -> Iterator[None]:
    import aiohttp

    try:
        yield
    except PrivateAddressError:
        # Retryable, so that running again with `allow_private` takes effect.
        raise FetchError("private address, which was not allowed", retryable=True) from None
    except TimeoutError:
        raise FetchError("timed out", retryable=True) from None
    except aiohttp.ClientConnectorDNSError:
        raise FetchError("unknown host", retryable=True) from None
    except aiohttp.ClientSSLError:
        raise FetchError("TLS failure") from None
    except ValueError:
        raise FetchError("invalid URL") from None
    except aiohttp.ClientHttpProxyError:
        raise FetchError("refused by the proxy", retryable=True) from None
    except (aiohttp.ClientError, OSError):
        raise FetchError("connection failed", passing=True) from None
