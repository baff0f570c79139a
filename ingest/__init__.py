"""Sources of images, and the one pipeline that takes them into an index.

Pass a source to `engine.Index.ingest`: `index.ingest(Folder("pictures"), "id")`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ingest.options import Options

if TYPE_CHECKING:
    from engine.results.items import Status
    from ingest.identity import Identity
    from ingest.pipeline import Source
    from ingest.record import Credit, Embedded, Record, Unusable, Url
    from ingest.run import Run
    from ingest.sources.folder import Folder
    from ingest.sources.imagenet import ImageNet
    from ingest.sources.mmid import Mmid
    from ingest.sources.search import Search
    from ingest.sources.table import Table
    from ingest.sources.uploads import AddedWord, NewWord, Upload, Uploads
    from ingest.sources.vectors import Vectors
    from ingest.sources.webdataset import WebDataset
    from ingest.sources.words import Words
    from ingest.summary import IngestSummary

__all__ = [
    "AddedWord",
    "Credit",
    "Embedded",
    "Folder",
    "Identity",
    "ImageNet",
    "IngestSummary",
    "Mmid",
    "NewWord",
    "Options",
    "Record",
    "Run",
    "Search",
    "Source",
    "Status",
    "Table",
    "Unusable",
    "Upload",
    "Uploads",
    "Url",
    "Vectors",
    "WebDataset",
    "Words",
]
_HOMES = {
    **dict.fromkeys(["Credit", "Embedded", "Record", "Status", "Unusable", "Url"], "record"),
    **dict.fromkeys(["AddedWord", "NewWord", "Upload"], "sources.uploads"),
    "Identity": "identity",
    "IngestSummary": "summary",
    "Run": "run",
    "Source": "pipeline",
}


def __getattr__(name: str) -> object:
    # Loaded on demand, so that commands which only name an option start quickly.
    if name in __all__:
        home = _HOMES.get(name, f"sources.{name.lower()}")
        return getattr(import_module(f"ingest.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
