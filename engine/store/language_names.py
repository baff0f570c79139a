"""The names that users give their languages, which need not have a code of their own."""

from collections.abc import Collection
from itertools import product
from string import ascii_lowercase

from engine.store.records import Records
from index_config.errors import InputError

TOPIC = "language-name"


def read_names(records: Records) -> dict[str, str]:
    return {code: name.decode(errors="replace") for code, name in records.scan(TOPIC).items()}


def private_code(taken: Collection[str]) -> str:
    """The first free one of those that BCP 47 sets aside, from qaa to qtz."""
    for letters in product("q", ascii_lowercase[:20], ascii_lowercase):
        if (code := "".join(letters)) not in taken:
            return code
    raise InputError("Every private language code is in use.")
