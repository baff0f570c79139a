"""The endpoints that add and edit words, over real loopback connections."""
# ruff: noqa: F811

import tempfile
from pathlib import Path

import pytest

from cli.web import staging
from cli.web.adding import Adding
from cli.web.editing import Editing
from cli.web.endpoints import MAX_UPLOAD_BYTES
from engine import Index
from index_config.errors import InputError
from ingest.starting import EmptyIndex
from tests.support.gallery import Described, blank, painting, serving  # noqa: F401


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def test_every_endpoint_answers_as_its_description_says(blank, scratch):
    with serving(blank) as client:
        described = Described(client, hidden=(blank.place, str(scratch)))
        call, word = described.call, {"lang": "gd", "word": "cù"}

        def sent(name, concept):
            return {"name": name} | call("POST", "uploads", body=painting(concept, 0))

        assert not call("GET", "index")["started"]
        assert client.send("POST", "/api/entries", body=word).json["code"] == "no_index"
        assert not Path(blank.place).exists()
        (gaelic,) = call("GET", "language-choices", {"name": "scottish gaelic"})
        assert call("POST", "languages", body=gaelic) == {"lang": "gd", "name": "Scottish Gaelic"}

        body = word | {"pictures": [picture := sent("../../a.png", 0)], "request_id": "1"}
        added = call("POST", "entries", body=body)
        assert added["is_new"] and call("POST", "entries", body=body) == added
        names = {"lang": "gd", "names": ["cù 2.png", "a.txt"]}
        sorted_files = {"words": {"cù 2.png": ["cù"]}, "left_out": {"a.txt": "not an image"}}
        assert call("POST", "folders/words", body=names) == sorted_files
        files = {"lang": "gd", "pictures": [sent("cù 2.png", 3)]}
        assert call("POST", "folders", body=files)["added"] == 1
        assert client.send("POST", "/api/folders", body=files).json["code"] == "upload_missing"
        assert not any(each.is_file() for each in scratch.glob("pictolex-*/*"))

        sense = {"sense": call("POST", "entries", body=word | {"new_sense": True})["sense"]}
        image = {"content_hash": picture["content_hash"]}
        call("POST", "entries/move-picture", body=word | image | sense)
        second = call("POST", "entries/sense", body=word | sense | {"label": "b"})["senses"][1]
        assert (second["label"], second["pictures"]) == ("b", [picture["content_hash"]])
        assert len(call("POST", "entries/remove-picture", body=word | image)["images"]) == 1
        word["word"] = call("POST", "entries/rename", body=word | {"new": "coin"})["word"]
        confirmed = {"confirmed": call("GET", "entries/removal", word)["digest"]}
        removal = word | confirmed | {"request_id": "2"}
        assert call("POST", "entries/removal", body=removal)["senses"] == 2
        call("POST", "entries", body=word)
        # A repeat that comes late spares the word that has been added since.
        assert call("POST", "entries/removal", body=removal)["senses"] == 2
        assert blank.complete("c", "gd") == ["coin"]
        assert not described.uncalled(Adding) | described.uncalled(Editing)
        sent("abandoned.png", 6)
    assert not list(scratch.glob("pictolex-*"))


def test_uploads_are_limited_and_abandoned_ones_give_way(blank, scratch, monkeypatch):
    monkeypatch.setattr(staging, "MOST_STAGED_BYTES", 10)
    with serving(blank) as client:
        declared = {"Content-Length": str(MAX_UPLOAD_BYTES + 1)}
        assert client.send("POST", "/api/uploads", body=b"", headers=declared).status == 413
        for body, status in ((b"123456", 200), (b"123456", 200), (b"abcdef", 507)):
            assert client.send("POST", "/api/uploads", body=body).status == status
        monkeypatch.setattr(staging, "ABANDONED_AFTER_SECONDS", -1)
        assert client.send("POST", "/api/uploads", body=b"abcdef").status == 200
        assert [each.read_bytes() for each in scratch.glob("pictolex-*/*")] == [b"abcdef"]


def test_a_language_keeps_its_name_and_its_private_code(blank, tmp_path):
    blank.ingest(EmptyIndex(), "en")
    codes = [blank.name_language(name) for name in ("Upper", "Lower", " upper")]
    assert codes == ["qaa", "qab", "qaa"]
    with pytest.raises(InputError, match="already called"):
        blank.name_language("Lower", "Scottish Gaelic")
    blank.copy(tmp_path / "copy")
    with Index(tmp_path / "copy") as copy:
        assert copy.language_names() == {"qaa": "upper", "qab": "Lower"}
