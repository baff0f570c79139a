"""What servers ask of clients: who they are, when to come back, and what to leave alone."""

import time
from collections.abc import Iterable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from importlib.metadata import PackageNotFoundError, version

AGENT = "Pictolex"
_REFUSALS = {"noindex", "noimageindex", "noai", "noimageai", "none"}
_TAKING_VALUES = {"unavailable_after", "max-snippet", "max-image-preview", "max-video-preview"}


def user_agent(contact: str) -> str:
    product = AGENT
    with suppress(PackageNotFoundError):
        product += f"/{version('pictolex')}"
    return f"{product} (image dictionary bot{f'; {contact}' if contact else ''})"


def forbids_use(robots_tags: Iterable[str]) -> bool:
    """Whether X-Robots-Tag headers opt out, for all agents or for this one."""
    for tag in robots_tags:
        applies = True
        for directive in tag.lower().split(","):
            name, colon, rest = (part.strip() for part in directive.partition(":"))
            # An agent's name holds for the directives that follow it in the same header.
            if colon and name not in _TAKING_VALUES and " " not in name:
                applies, name = name in (AGENT.lower(), "*"), rest
            if applies and name in _REFUSALS:
                return True
    return False


def seconds_to_wait(retry_after: str) -> float:
    """Retry-After gives seconds or a date. Anything else asks for no wait."""
    with suppress(ValueError, OverflowError):
        if retry_after.strip().isdecimal():
            return float(retry_after)
        return max(0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return 0
