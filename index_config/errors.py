"""Every failure a user can cause or cure. Each message is one line that names the cause.

A message names an option as Python does, in backquotes: `max_images`. The command line shows that
as its own flag.
"""

from collections.abc import Sequence
from typing import Any


class PictolexError(Exception):
    """Base of all expected failures."""

    def __reduce__(self) -> tuple[Any, ...]:
        # By default an error is rebuilt by its constructor, which may not take the message.
        return type(self).__new__, (type(self), *self.args), vars(self)


class InputError(PictolexError):
    """A file or an argument cannot be used."""


class UnknownOptionError(InputError, TypeError):
    """A verb was given an option that it does not have."""


class UnreadableImageError(InputError):
    """One image cannot be used. `cause` is a short label that summaries count by."""

    def __init__(self, cause: str, detail: str = "") -> None:
        super().__init__(f"{cause} ({detail})" if detail else cause)
        self.cause = cause


class ModelError(PictolexError):
    """A model cannot be loaded, or is not the one the index was built with."""


class MissingIndexError(PictolexError):
    """There is no index at the given place."""


class IndexFormatError(PictolexError):
    """The index is damaged, or was written by a newer release."""


class DamageError(IndexFormatError):
    """A part of the index is lost, or no longer holds what was written. `fault` says which."""

    def __init__(self, fault: str) -> None:
        super().__init__(f"{fault}. Run `engine check`.")
        self.fault = fault


class IndexBusyError(PictolexError):
    """Another process holds what this one needs."""


class StoreError(PictolexError):
    """Qdrant failed."""


class UnknownLanguageError(PictolexError):
    """A language is not a known code or name, or is not in the index."""


class UnknownWordError(PictolexError):
    """A word is not in the index. `suggestions` holds close spellings that are."""

    def __init__(self, word: str, language: str, suggestions: Sequence[str]) -> None:
        from index_config.languages import named  # It imports this module.

        hint = f" Close spellings: {', '.join(suggestions)}." if suggestions else ""
        super().__init__(f'"{word}" is not an indexed {named(language)} word.{hint}')
        self.word, self.language = word, language
        self.suggestions = tuple(suggestions)
