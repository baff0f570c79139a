"""What people type into an entry."""

from index_config.errors import InputError
from index_config.words import spelling, word_fault


def one_line(typed: str, what: str, *, optional: bool = False) -> str:
    """Its stored form. `what` is its name in a message, such as "a translation"."""
    text = spelling(typed)
    if (fault := word_fault(text)) and (text or not optional):
        raise InputError(f"That cannot be {what}: {fault}.")
    if "\t" in text or "\0" in text or len(text.splitlines()) > 1:
        raise InputError(f"{what.capitalize()} is one line of text, without tabs.")
    return text
