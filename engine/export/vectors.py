"""A language's vectors as Parquet, in the form that `ingest vectors` reads."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from engine.lookup.credits import distinct_origin
from engine.pack.catalogue import Catalogue
from engine.store.points import hex_list
from index_config.layout import File
from index_config.outputs import check_ending, writing
from index_config.schema import (
    CONCRETENESS,
    CONTENT_HASH,
    ORIGIN,
    RANK,
    VECTOR,
    WORD,
)


def export_vectors(pack: Catalogue, metadata: dict[bytes, bytes], path: File) -> int:
    """Write one row for each (word, image), and return how many."""
    check_ending(path, ".parquet")
    types = {
        WORD: pa.string(),
        VECTOR: pa.list_(pa.float32(), pack.dimension),
        CONTENT_HASH: pa.string(),
        RANK: pa.int64(),
        ORIGIN: pa.string(),
        CONCRETENESS: pa.float64(),
    }
    schema = pa.schema(types, metadata=metadata)
    with (
        writing(path) as scratch,
        pq.ParquetWriter(scratch, schema, use_dictionary=[WORD]) as file,
    ):
        for points in pack.points(pack.candidates()):
            values = points.vectors.astype(np.float32).ravel()
            columns = [
                points.words,
                pa.FixedSizeListArray.from_arrays(values, pack.dimension),
                hex_list(points.hashes),
                points.ranks,
                list(map(distinct_origin, points.origins, points.words)),
                points.concreteness,
            ]
            file.write_table(pa.table(columns, schema=schema))
    return pack.images
