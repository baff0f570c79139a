"""From a path or a URL to its back end."""

from pathlib import Path

from engine.backends.base import Backend
from engine.backends.folder.backend import FolderBackend
from index_config.place import ServerPlace, is_url


def open_backend(place: str, long_lived: bool = False) -> Backend:
    if not is_url(place):
        return FolderBackend(Path(place).expanduser().absolute(), long_lived)
    address = ServerPlace.parse(place)
    # qdrant-client takes a second to import.
    from engine.backends.server.backend import ServerBackend

    return ServerBackend(address)
