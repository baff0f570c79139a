"""A dictionary maker's index, of the gallery's synthetic paintings."""

import pytest

from engine import Index
from engine.embed.colour import ColourEmbedder
from index_config.schema import content_hash
from ingest import NewWord, Upload
from tests.support.gallery import Paintings, _few_bins, painting

# A painting of concept n translates as the nth of these.
THINGS = ["dog", "cow", "fox", "bat", "club", "goat"]


@pytest.fixture
def empty(tmp_path, monkeypatch):
    """A place for an index, with a quick model."""
    monkeypatch.setattr(ColourEmbedder, "dimension", 64)
    monkeypatch.setattr(ColourEmbedder, "embed", _few_bins)
    with Index(tmp_path / "index", model="colour") as index:
        yield index


@pytest.fixture
def english(empty):
    empty.ingest(Paintings({word: [n] for n, word in enumerate(THINGS)}, (0, 3)), "en")
    return empty


def image(concept, style=1):
    return content_hash(painting(concept, style)).hex()


def add_word(index, word, *concepts, **details):
    pictures = [Upload("image.png", painting(concept, 1)) for concept in concepts]
    return index.ingest(NewWord(word, pictures, **details), "gd")


def contents(index, target="en"):
    """Each word's senses, as (part of speech, accepted translations, pictures)."""
    return {
        each.word: [
            (sense.part_of_speech, list(standing.accepted), list(sense.pictures))
            for sense, standing in zip(
                index.senses(each.word, "gd"), index.standings(each.word, "gd", target), strict=True
            )
        ]
        for each in index.browse("gd").words
    }
