import pytest

from engine import Index
from engine.embed.colour import ColourEmbedder
from tests.support.gallery import _few_bins


@pytest.fixture
def empty(tmp_path, monkeypatch):
    """A place for an index, with a quick model."""
    monkeypatch.setattr(ColourEmbedder, "dimension", 64)
    monkeypatch.setattr(ColourEmbedder, "embed", _few_bins)
    with Index(tmp_path / "index", model="colour") as index:
        yield index
