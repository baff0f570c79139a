"""Sources of images, and the one pipeline that takes them into an index.

Pass a source to `engine.Index.ingest`: `index.ingest(Folder("pictures"), "id")`.
"""

from ingest.pipeline import IngestSummary, Skip, Source
from ingest.record import Record
from ingest.sources.folder import Folder
from ingest.sources.table import Table
from ingest.sources.vectors import Vectors

__all__ = ["Folder", "IngestSummary", "Record", "Skip", "Source", "Table", "Vectors"]
