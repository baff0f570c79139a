"""Where this machine keeps what can be fetched or worked out again."""

import os
from pathlib import Path

CACHE_VARIABLE = "PICTOLEX_CACHE"


def cache_folder() -> Path:
    shared = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "pictolex")
    return Path(os.environ.get(CACHE_VARIABLE) or shared).expanduser().absolute()
