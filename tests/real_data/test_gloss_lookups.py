"""A dictionary maker's photographs, with no English pictures and with the demo's drawings."""

import pytest

from engine import Index
from ingest import Folder
from ingest.demo.pack import DemoPack
from ingest.sources.demo import Demo

GAELIC = {
    "ailbhean": "elephant",
    "sgàilean": "umbrella",
    "cathair": "chair",
    "dealan-dè": "butterfly",
    "òrd": "hammer",
    "sùbh-làir": "strawberry",
    "bucaid": "bucket",
    "teanta": "tent",
}


@pytest.fixture(scope="module")
def gaelic(real, tmp_path_factory):
    home, photos = tmp_path_factory.mktemp("gaelic"), real.unpacked("photos")
    words = {word: [name] for word, name in GAELIC.items()} | {"dà": ["strawberry", "hammer"]}
    for word, names in words.items():
        (folder := home / "photos" / word).mkdir(parents=True)
        for name in names:
            for file in sorted((photos / name).iterdir())[:3]:
                (folder / f"{name}-{file.name}").write_bytes(file.read_bytes())
    with Index(home / "index") as index:
        index.ingest(Folder(home / "photos"), "gd")
        pack = DemoPack()
        index.ingest(Demo(pack, pack.concepts(False), "en"), "en-GB")
        yield index


@pytest.mark.parametrize("target", ["en", "en-GB"])
def test_the_lexicon_is_right_whether_or_not_english_has_pictures(gaelic, target):
    entries = {each.word: each.translation for each in gaelic.lexicon("gd", target, k=1)}
    assert entries["ailbhean"] == "elephant"
    assert sum(entries[word] == name for word, name in GAELIC.items()) >= len(GAELIC) - 1


def test_only_the_word_with_two_meanings_is_split(gaelic):
    found = {
        each.word: each.found_senses
        for each in gaelic.translate_many(gaelic.words("gd"), "gd", split=True)
    }
    assert {each.translations[0].word for each in found.pop("dà")} == {"strawberry", "hammer"}
    assert not any(found.values())
