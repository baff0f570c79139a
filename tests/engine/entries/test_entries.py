"""Senses, and adding, renaming and removing entries."""

import csv
import io
import json
import zipfile

import pytest
from PIL import Image

from engine import Index
from engine.entries.store import Entries
from engine.files.dictionary import read_dictionary
from engine.review.log import Log
from engine.store.ledger import Ledger
from engine.store.statuses import Items
from index_config.errors import DamageError, InputError, UnknownLanguageError, UnknownWordError
from ingest import Credit, Folder, NewWord, Options, Upload
from tests.support.dictionary import add_word, contents, image
from tests.support.gallery import painting


def photograph(size, turned=False):
    exif = Image.Exif()
    exif[0x0112], exif[0x8825] = 6 if turned else 1, {1: "N", 2: (57.0, 9.0, 0.0)}
    Image.new("RGB", size, (200, size[0] % 256, 30)).save(saved := io.BytesIO(), "JPEG", exif=exif)
    return saved.getvalue()


def test_homonyms_are_translated_and_published_apart(english, tmp_path):
    add_word(english, "ialtag", 3, part_of_speech="n")
    second = add_word(english, "ialtag", 4, new_sense=True, label="stick", request_id="r")
    assert add_word(english, "ialtag", 4, new_sense=True, request_id="r").sense == second.sense
    add_word(english, "ialtag", new_sense=True, part_of_speech="v")
    add_word(english, "agus", part_of_speech="conj")

    bat, club, verb = english.translate_senses("Ialtag", "gd")
    assert [each.lookup.translations[0].word for each in (bat, club)] == ["bat", "club"]
    assert (club.lookup.images, verb.lookup) == (1, None)
    (group,) = english.explain(club.lookup, sense=second.sense).senses
    assert [each.content_hash for each in group.images] == [image(4)]

    with pytest.raises(InputError, match=r"several senses.*1, 2 \(stick\), 3"):
        english.accept("ialtag", "bat", "gd")
    english.reject("ialtag", "bat", "gd", sense="stick")
    english.accept("ialtag", "bat", "gd", sense=3)
    english.accept("agus", "and", "gd")
    english.publish(file := tmp_path / "all.jsonl", "gd", k=1)
    rows = map(json.loads, file.read_text().splitlines())
    names = "word", "sense", "sense_label", "part_of_speech", "translation"
    assert [tuple(map(row.get, names)) for row in rows] == [
        ("agus", 1, "", "conj", "and"),
        ("ialtag", 1, "", "n", "bat"),
        ("ialtag", 2, "stick", "", "club"),
        ("ialtag", 3, "", "v", "bat"),
    ]
    english.publish(file := tmp_path / "all.txt", "gd", k=1)
    assert file.read_text().splitlines() == ["agus and", "ialtag bat", "ialtag club"]

    english.move_picture("ialtag", image(4), "gd", 3)
    english.edit_sense("ialtag", "gd", 2, part_of_speech="adj")
    assert contents(english)["ialtag"][1:] == [("adj", [], []), ("v", ["bat"], [image(4)])]
    gone = english.remove_sense("ialtag", "gd", "first")
    assert (gone.images, english.remove_sense("ialtag", "gd", second.sense).decisions) == (1, 1)
    assert contents(english)["ialtag"] == [("v", ["bat"], [image(4)])]


def test_a_dictionary_can_start_with_no_picture_at_all(empty, tmp_path):
    with pytest.raises(InputError, match=r"notes\.jpg.*not an image"):
        empty.ingest(NewWord("cù", [Upload("notes.jpg", b"words")]), "gd")
    assert not (tmp_path / "index").exists()

    assert add_word(empty, "agus").is_new
    assert not add_word(empty, "agus", part_of_speech="conj").is_new
    empty.accept("Agus", "et", "gd", "fr")
    assert [vars(each) for each in empty.languages()] == [{"lang": "gd", "words": 1, "images": 0}]
    assert (empty.complete("ag", "gd"), empty.pictures("agus", "gd")) == (["agus"], [])
    assert empty.browse("gd", order="health").words[0].concreteness is None
    assert [each.translation for each in empty.lexicon("gd", "fr")] == ["et"]
    assert empty.publish(tmp_path / "book.html", "gd", "fr").words == 1
    add_word(empty, "ach")
    add_word(empty, "no")
    assert empty.removal_plan("agus", "gd").accepted == (("fr", "et"),)
    assert empty.remove_entry("agus", "gd").decisions == 1
    assert (empty.remove_words(["ach"], "gd").words, empty.remove_language("gd").words) == (1, 1)
    assert (empty.languages(), empty.reviews()) == ([], [])


def test_an_accepted_translation_outlives_its_pictures_in_every_format(english, tmp_path):
    for word, concept in (("cù", 0), ("bò", 1)):
        add_word(english, word, concept)
    english.ingest(Folder(_folder(tmp_path, sionnach=2, gobhar=5)), "gd")
    decision = english.accept("sionnach", "fox", "gd")
    english.accept("cù", "dog", "gd")
    for word, concept in (("sionnach", 2), ("gobhar", 5), ("bò", 1), ("cù", 0)):
        english.judge_picture(word, image(concept), "gd", good=False)
    plan = english.prune_plan("gd")
    assert (plan.words_going, plan.words_kept) == (("gobhar",), ("bò", "cù", "sionnach"))
    assert english.prune("gd", plan.pictures).words == 1

    assert english.export_reviews(gold := tmp_path / "gold.csv", "gd") == 2
    assert set(read_dictionary(gold, ("gd", "en")).pairs) == {("cù", "dog"), ("sionnach", "fox")}
    for ending in ("tsv", "csv", "jsonl", "parquet", "txt", "html", "apkg", "lift"):
        assert english.publish(tmp_path / f"d.{ending}", "gd", reviews="only").words == 2
    with (tmp_path / "d.csv").open(encoding="utf-8-sig") as file:
        assert [row["word"] for row in csv.DictReader(file)] == ["cù", "sionnach"]
    english.undo_review(decision.id)
    english.accept("sionnach", "vixen", "gd")
    assert contents(english)["sionnach"] == [("", ["vixen"], [])]


def test_a_word_removed_by_name_leaves_the_dictionary_and_returns_with_its_decisions(empty):
    add_word(empty, "bò", 1)
    add_word(empty, "cù", 0, part_of_speech="n")
    empty.accept("cù", "dog", "gd")
    empty.remove_words(["cù"], "gd")
    assert list(contents(empty)) == ["bò"]
    assert add_word(empty, "cù", 2).is_new
    assert contents(empty)["cù"] == [("n", ["dog"], [image(2)])]
    empty.remove_language("gd")
    with pytest.raises(UnknownLanguageError):
        empty.browse("gd")
    add_word(empty, "bò", 1)
    assert list(contents(empty)) == ["bò"]


def _folder(tmp_path, **words):
    (folder := tmp_path / "photos").mkdir(exist_ok=True)
    for word, concept in words.items():
        (folder / f"{word}.png").write_bytes(painting(concept, 1))
    return folder


def _reviewed(index, tmp_path):
    folder = _folder(tmp_path, cu=0, bò=1)
    index.ingest(Folder(folder), "gd")
    upload = Upload("a.png", painting(2, 1), Credit(licence="CC0", author="A photographer"))
    index.ingest(NewWord("cu", [upload], new_sense=True, part_of_speech="v"), "gd")
    index.judge_picture("cu", image(0), "gd", good=True)
    return folder, index.accept("cu", "hound", "gd", sense=2, request_id="r")


def _assert_renamed(index):
    assert contents(index) == {
        "bò": [("", [], [image(1)])],
        "cù": [("", [], [image(0)]), ("v", ["hound"], [image(2)])],
    }
    assert index.standing("cù", "gd").good == (image(0),)
    assert [each.licence for each in index.pictures("cù", "gd")] == ["", "CC0"]
    assert {each.word for each in (*index.items("gd"), *index.reviews())} == {"bò", "cù"}


def test_a_renamed_word_keeps_everything_and_its_old_folder_follows(empty, tmp_path):
    folder, decision = _reviewed(empty, tmp_path)
    with pytest.raises(InputError, match="already a Scottish Gaelic"):
        empty.rename_word("cu", "bò", "gd")
    for _ in range(2):
        empty.rename_word("cu", "cù", "gd")
    _assert_renamed(empty)
    # A decision that was waiting to be sent finds its word.
    assert empty.reject("cu", "cat", "gd", sense=1).word == "cù"
    assert empty.accept("cu", "hound", "gd", sense=2, request_id="r").id == decision.id

    again = empty.ingest(Folder(folder, Options(sync=True)), "gd")
    assert (again.added, again.removed, again.renamed) == (0, 0, {"cu": "cù"})
    _assert_renamed(empty)
    add_word(empty, "cu", 5)
    empty.ingest(Folder(folder), "gd")
    assert contents(empty)["cu"] == [("", [], [image(5)])]
    assert empty.undo_review(decision.id).word == "cù"


@pytest.mark.parametrize(
    ("owner", "step"), [(Items, "discard"), (Ledger, "write"), (Entries, "write"), (Log, "delete")]
)
def test_an_interrupted_rename_is_finished_by_the_next_write(empty, tmp_path, owner, step):
    _reviewed(empty, tmp_path)

    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(owner, step, interrupt)
        empty.rename_word("cu", "cù", "gd")
    assert empty.check().ok
    _assert_renamed(empty)


def test_entries_are_copied_to_a_server_and_edited_there(empty, tmp_path, server_url):
    _reviewed(empty, tmp_path)
    empty.copy(server_url)
    with Index(server_url) as remote:
        remote.rename_word("cu", "cù", "gd")
        _assert_renamed(remote)
        assert remote.enlarged(image(2)) == empty.enlarged(image(2)) != empty.thumbnail(image(2))
        remote.remove_entry("cù", "gd")
        assert (remote.reviews(), remote.enlarged(image(2))) == ([], None)
        with pytest.raises(UnknownWordError):
            remote.entry("cu", "gd")


def test_a_damaged_entry_is_named_and_not_copied(empty, tmp_path):
    add_word(empty, "cù", 0)
    empty._records.put("entry/gd", {"cù": b'{"sens'})
    with Index(empty.place) as other, pytest.raises(DamageError):
        other.browse("gd")
    with pytest.raises(DamageError):
        empty.copy(tmp_path / "copy")
    assert not empty.check().ok
    assert empty.check(accept_loss=True).ok
    assert contents(empty) == {"cù": [("", [], [image(0)])]}


def test_pictures_are_enlarged_from_the_best_copy(empty, tmp_path):
    def size(word, side):
        (picture,) = empty.pictures(word, "gd")
        jpeg = empty.enlarged(picture, side)
        assert empty.enlarged(picture.content_hash, side) == jpeg
        opened = Image.open(io.BytesIO(jpeg))
        assert not opened.getexif()
        return opened.size

    (folder := tmp_path / "photos").mkdir()
    (folder / "cù.jpg").write_bytes(photograph((2400, 1200), turned=True))
    with zipfile.ZipFile(tmp_path / "more.zip", "w") as archive:
        archive.writestr("bò.jpg", photograph((1000, 500)))
    for source in (folder, tmp_path / "more.zip"):
        empty.ingest(Folder(source), "gd")
    empty.ingest(NewWord("each", [Upload("image.jpg", photograph((3200, 1600)))]), "gd")

    assert [size("cù", 2000), size("bò", 2000)] == [(1000, 2000), (1000, 500)]
    assert [size("each", 2000), size("each", 400)] == [(1600, 800), (400, 200)]
    (folder / "cù.jpg").write_bytes(photograph((900, 900)))
    assert size("cù", 2000) == (64, 128)
    empty.remove_entry("each", "gd")
    assert not [topic for topic in empty._records.topics() if topic.startswith("print")]
