"""How a source is known again when it is ingested a second time."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from index_config.layout import File
from index_config.place import is_url
from ingest.archives import origin_of


@dataclass(frozen=True)
class Identity:
    """Runs with one `name` are runs of one source. Nothing can leave a source that has none.

    `paths` are the local files and folders that it reads, the main one first. `roots` are the
    starts of those origins that would change if it were moved.
    """

    name: str = ""
    paths: tuple[str, ...] = ()
    roots: tuple[str, ...] = ()

    @classmethod
    def of(cls, kind: str, *places: File, beside: bool = False) -> Self:
        """For a source in files, folders or at URLs. Its pictures may also lie `beside` it."""
        origins = [origin_of(os.fspath(place)) for place in places]
        # Several places keep their own names in their origins, which tell them apart.
        roots = list(_inside(origins[0])) if len(origins) == 1 else []
        if beside:
            roots.append(_inside(str(Path(origins[0]).parent))[0])
        paths = tuple(origin for origin in origins if not is_url(origin))
        return cls(" ".join([kind, *sorted(origins)]), paths, tuple(roots))

    @property
    def insides(self) -> Sequence[str]:
        """The starts of the origins of whatever lies within its files and folders."""
        return [start for path in self.paths for start in _inside(path)]


def _inside(origin: str) -> tuple[str, str]:
    return origin.rstrip(os.sep) + os.sep, f"{origin}#"
