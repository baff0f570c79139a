"""The engine's messages, for someone who has a page and no terminal."""

import re
from collections.abc import Mapping

from index_config.languages import named

_QUOTED = re.compile(r'"[^"]*"')
_CLAUSE = re.compile(r".+?(?:[.:;?](?:\s+|$)|$)", re.DOTALL)
_CODE = re.compile(r" \([a-z]{2,3}(?:-\w+)*\)|, [a-z]{2,3}(?:-\w+)+(?=\))")


def for_a_page(message: str, names: Mapping[str, str]) -> str:
    """With no clause that names a command or an option, and with languages by their `names`."""
    # What is quoted is the user's own text, which stays as it is.
    masked = _QUOTED.sub(lambda quoted: "x" * len(quoted[0]), message)
    clauses = (each for each in _CLAUSE.finditer(masked) if "`" not in each[0])
    kept = "".join(message[each.start() : each.end()] for each in clauses).strip()
    kept = re.sub("[:;]$", ".", kept) or "That cannot be done from this page."
    parts = re.split(f"({_QUOTED.pattern})", kept)
    return "".join(part if at % 2 else _with_names(part, names) for at, part in enumerate(parts))


def _with_names(text: str, names: Mapping[str, str]) -> str:
    own = {named(code): name for code, name in names.items()}
    known = "".join(rf"(?<!\w){re.escape(each)}(?![\w-])|" for each in own)
    return re.sub(known + _CODE.pattern, lambda found: own.get(found[0], ""), text)
