"""Where an index lives: in a folder with embedded Qdrant, or on a Qdrant server."""

from pathlib import Path

from engine.home.base import Home
from engine.home.folder import FolderHome
from index_config.place import ServerPlace, is_url

__all__ = ["Home", "open_home"]


def open_home(place: str, long_lived: bool = False) -> Home:
    if not is_url(place):
        return FolderHome(Path(place).expanduser().absolute(), long_lived)
    address = ServerPlace.parse(place)
    # qdrant-client takes a second to import.
    from engine.home.server import ServerHome

    return ServerHome(address)
