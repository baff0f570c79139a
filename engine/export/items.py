"""What became of each ingested item, as a table that can be passed on."""

from collections.abc import Iterable

from engine.files.write_rows import write_records
from engine.lookup.credits import public_item
from engine.results.items import Item
from index_config.layout import File


def write_items(items: Iterable[Item], path: File) -> None:
    """Those of `Index.items`, without local folders or passwords."""
    write_records(path, Item, map(public_item, items))
