import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from engine.backends.folder.edge import EdgeCollection
from index_config.errors import InputError, ModelError
from ingest import Vectors, storing
from tests.support import add, clustered_words, oracle, write_vectors

FAULTS = [
    ([1, np.nan, 0], "NaN"),
    ([1, np.inf, 0], "infinite"),
    ([1, None, 0], "missing"),
    ([0, 0, 0], "all zeros"),
    ([1, 2], "2 values where 3"),
    ([1, 1e300, 0], "too large"),
    (None, "empty"),
]


@pytest.mark.parametrize(("vector", "message"), FAULTS)
def test_a_bad_vector_is_refused_before_anything_is_written(index, tmp_path, vector, message):
    words = {"good": [[1.0, 2.0, n] for n in range(5000)], "bad": [vector]}
    with pytest.raises(InputError, match=rf'row 5001 \("bad"\).*{message}'):
        add(index, "en", words)
    assert not (tmp_path / "index").exists()


def test_another_model_or_size_is_refused(index, tmp_path):
    add(index, "en", {"a": [[1.0, 0.0]]})
    before = index.info()
    with pytest.raises(InputError, match="3 values where 2"):
        add(index, "fr", {"b": [[1.0, 0.0, 0.0]]})
    file = write_vectors(tmp_path / "other.parquet", {"b": [[0.0, 1.0]]})
    with pytest.raises(ModelError, match=r'"synthetic".*"other"'):
        index.ingest(Vectors(file), "fr", model="other")
    with pytest.raises(ModelError, match="`model`"):
        index.ingest(Vectors(file), "fr")
    assert index.info() == before


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"word": ["a"]}, "needs the columns"),
        ({"word": ["a"], "vector": ["1 2"]}, "lists of numbers"),
    ],
)
def test_a_file_of_another_shape_is_refused(index, tmp_path, columns, message):
    pq.write_table(pa.table(columns), tmp_path / "file.parquet")
    with pytest.raises(InputError, match=message):
        index.ingest(Vectors(tmp_path / "file.parquet"), "en", model="synthetic")


def test_column_types_and_scales_do_not_matter(index, tmp_path):
    for kind in (pa.list_(pa.float64()), pa.large_list(pa.int8()), pa.list_(pa.float32(), 2)):
        columns = {"Word": pa.array(["a"]).dictionary_encode(), "VECTOR": pa.array([[3, 4]], kind)}
        pq.write_table(pa.table(columns), tmp_path / "file.parquet")
        index.ingest(Vectors(tmp_path / "file.parquet"), "en", model="synthetic")
    assert index.info().languages["en"].images == 1
    add(index, "fr", {"huge": [[3e30, 4e30]], "tiny": [[3e-30, 4e-30]]})
    found = index.translate("a", "en", "fr").translations
    assert [each.avgmax for each in found] == pytest.approx([1, 1], abs=1e-3)


def test_concreteness_stays_current_in_qdrant_and_the_pack(index, tmp_path, monkeypatch):
    monkeypatch.setattr(storing, "MOST_BATCH_ITEMS", 7)
    words = clustered_words("w", [1, 12, 30], 16, seed=0)
    add(index, "en", {word: images[:5] for word, images in words.items()})
    add(index, "en", words)
    collection = EdgeCollection(tmp_path / "index/languages/en/qdrant", 16)
    for word, images in words.items():
        cosines = (oracle.unit(images) @ oracle.unit(images).T)[np.triu_indices(len(images), 1)]
        (entry,) = index.entries(word, "en")
        assert entry.concreteness_source == "dispersion"
        assert entry.concreteness == pytest.approx(
            1 + 4 * cosines.mean() if len(cosines) else 3, abs=0.01
        )
        assert set(collection.read([word]).concreteness) == {entry.concreteness}
    collection.close()
