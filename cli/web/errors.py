"""Every failure as the same kind of JSON, which never says where the index is."""

import traceback
from dataclasses import dataclass

from aiohttp import web
from pydantic import ValidationError

from cli.output import warn
from cli.web.wording import for_a_page
from engine import Index
from index_config import errors

_SEE_LOG = "Whoever started Pictolex can see the cause in its window."
_NO_MODEL = (
    "The model that looks at pictures cannot be used. It is downloaded the first time, which needs "
    f"the internet and room on the disk. {_SEE_LOG}"
)
# The first that fits. One with a message has paths or addresses in its own.
_KINDS: tuple[tuple[type[Exception], int, str, str | None], ...] = (
    (errors.UnknownWordError, 404, "unknown_word", None),
    (errors.UnknownLanguageError, 404, "unknown_language", None),
    (errors.UnreadableImageError, 400, "unreadable_image", None),
    (errors.InputError, 400, "bad_request", None),
    (errors.IndexBusyError, 409, "index_busy", "Another program is changing the index. Try later."),
    (errors.ModelError, 503, "model_unavailable", _NO_MODEL),
    (errors.MissingIndexError, 404, "no_index", "No dictionary has been started yet."),
    (errors.PictolexError, 503, "index_unavailable", f"The index cannot be used. {_SEE_LOG}"),
)
_CODES = {404: "not_found", 405: "method_not_allowed", 413: "too_large"}


@dataclass(frozen=True)
class Error:
    """`error` is for people and `code` for programs. An unknown word has `suggestions`."""

    error: str
    code: str
    suggestions: tuple[str, ...] = ()


class Refusal(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code


def describe(error: Exception, index: Index) -> tuple[int, Error]:
    """For a `PictolexError` it reads the index, so keep that off the event loop."""
    if isinstance(error, Refusal):
        return error.status, Error(str(error), error.code)
    if isinstance(error, web.HTTPException):
        return error.status, Error(f"{error.reason}.", _CODES.get(error.status, "bad_request"))
    if isinstance(error, web.RequestPayloadError | ConnectionError):
        return 400, Error("The request broke off.", "bad_request")
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"])) or "body"
        return 400, Error(f"{field}: {first['msg']}.", "bad_request")
    for kind, status, code, message in _KINDS:
        if isinstance(error, kind):
            if message:
                warn(f"Error: {error}")
            shown = message or for_a_page(
                str(error).replace(index.place, "the index"), _names(index)
            )
            return status, Error(shown, code, getattr(error, "suggestions", ()))
    for line in "".join(traceback.format_exception(error)).splitlines():
        warn(line)
    return 500, Error(f"The server failed. {_SEE_LOG}", "internal")


def _names(index: Index) -> dict[str, str]:
    try:
        return index.language_names()
    except errors.PictolexError:
        return {}
