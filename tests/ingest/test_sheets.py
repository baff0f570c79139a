"""A dictionary maker's folder and spreadsheet, as they keep them."""
# ruff: noqa: F811

import unicodedata
import zipfile

import openpyxl
import pytest

from index_config.errors import InputError
from ingest import Folder, Options, Table, Upload, Uploads
from ingest.names import words_of_files
from ingest.sheets.headings import Headings
from tests.engine.review.test_review import engine
from tests.support.dictionary import add_word, contents, empty, image  # noqa: F401
from tests.support.gallery import painting

HEADER = "Headword,Sense,Gloss,Part of speech,Photo"
FILES = {"cù.png": 0, "cù (2).png": 6, "Bò.PNG": 1, "fox, red.png": 2, "bat.png": 3, "club.png": 4}


@pytest.fixture
def photos(tmp_path):
    (folder := tmp_path / "work" / "camera").mkdir(parents=True)
    for name, concept in FILES.items():
        (folder / unicodedata.normalize("NFD", name)).write_bytes(painting(concept, 1))
    return folder


@pytest.fixture
def ingest(empty, photos):
    def ingest(*rows, header=HEADER, name="words.csv", **options):
        (file := photos.with_name(name)).write_text("\n".join([header, *rows]), "utf-8")
        return empty.ingest(Table(file, options=Options(**options), photos=photos), "gd")

    return ingest


@pytest.mark.parametrize(
    ("names", "words"),
    [
        ("cù.jpg|cù (2).JPG|cù(3).png|cù - Copy.jpg|cù copy 2.jpg|cù2.jpg|cù.jpg.jpg", ["cù"] * 7),
        ("bò_1.jpg|cat 2.jpg|cat-3.jpg|St. Kilda.jpg", ["bò", "cat", "cat", "St. Kilda"]),
        ("covid-19.jpg|ma1.jpg|ma3.jpg|7.jpg|copy.jpg", ["covid-19", "ma1", "ma3", "7", "copy"]),
        ("a; b.heic|IMG_0412.jpg|PXL_20240101_1200.jpg|20240101_120000.jpg", ["a", "b"]),
    ],
)
def test_files_are_named_for_their_words(names, words):
    assert [word for own in words_of_files(names.split("|")).values() for word in own] == words


def test_a_flat_folder_is_read_alike_from_disk_a_zip_and_uploads(empty, photos):
    (photos / "IMG_0412.png").write_bytes(painting(9, 1))
    (photos / "notes.txt").write_text("No picture.")
    with zipfile.ZipFile(zipped := photos.with_name("camera.zip"), "w") as archive:
        for file in photos.iterdir():
            archive.write(file, f"camera/{file.name}")
    uploads = Uploads(Upload(file.name, file) for file in photos.iterdir())
    for lang, source in {"gd": Folder(photos), "ga": Folder(zipped), "gv": uploads}.items():
        summary = empty.ingest(source, lang)
        assert summary.skipped == {"named by a camera, not for a word": 1, "not an image": 1}
        assert empty.words(lang) == ["Bò", "bat", "club", "cù", "fox, red"]
    assert empty.senses("cù", "gd")[0].pictures == (image(0), image(6))


@pytest.mark.parametrize(
    ("header", "roles"),
    [
        (
            "No|Lexeme|Sense #|English|P.O.S.|Photo 1|Photo 2|Notes",
            "- word sense en pos photo photo -",
        ),
        ("Scottish Gaelic|Gloss (French)|English gloss|Definition|Date", "word fr en - -"),
        ("Word|Meaning|Word class|Image file name|Photographer|ID", "word en pos photo author -"),
        ("Headword (Gaelic)|gloss_de|Translation(s)|Pictures|Audio|Tag", "word de en photo - -"),
        ("\\lx|\\sn|\\ge|\\ps|\\pc", "word sense en pos photo"),
        ("word|image|image_url|author|credit", "word photo - author -"),
        ("Word|Sense|Homonym no|Photo file 1|Photo path 2", "word sense sense photo photo"),
        ("English word|Gaelic word|Photo (optional)|URL", "en word photo -"),
    ],
)
def test_headings_have_their_usual_names(header, roles):
    cells = header.split("|")
    found = {each.at: each for each in Headings("gd", "en", {}).columns(cells, "a.csv")}
    named = [
        found[at].language or found[at].role if at in found else "-" for at in range(len(cells))
    ]
    assert named == roles.split()


def test_a_workbook_gives_senses_glosses_and_words_without_photographs(empty, photos):
    workbook = openpyxl.Workbook()
    for row in [
        ["Faclan"],
        [],
        ["Facal", "Sense", "Gloss", "Part of speech", "Photo", "Photo 2", "Notes"],
        ["cù", None, "dog; hound", "n", "CÙ.png; cù (2)", None, "common", "unheaded"],
        ["bò", None, "cow", "n", None, r"C:\Users\me\Pictures\bò"],
        ["madadh-ruadh; sionnach", None, "fox", "n", "fox, red.png"],
        ["ialtag", 1, "bat", "n", "bat"],
        [None, 2, "club", "n", "club.png, gone.png"],
        ["agus", None, "and", "conj", "-", "#REF!"],
        ["bàn", None, "fair", "adj"],
        ["bàn", None, "left hand"],
        [None, None, "goat"],
    ]:
        workbook.active.append(row)
    workbook.save(file := photos.with_name("words.xlsx"))
    asked = "ingest", "table", file, "--lang", "gd", "--model", "colour"
    with pytest.raises(InputError, match=r"a column for the words.*word=HEADING.*Facal, Sense"):
        engine(empty, *asked)
    shown = engine(empty, *asked, "--column", "word=facal", "--photos", photos)
    assert "Columns not used: Notes, one without a heading." in shown
    assert all(each in shown for each in ("9 senses of 7 words", "file not found: 1", "no word: 1"))
    assert contents(empty) == {
        "agus": [("conj", ["and"], [])],
        "bàn": [("adj", ["fair"], []), ("", ["left hand"], [])],
        "bò": [("n", ["cow"], [image(1)])],
        "cù": [("n", ["dog", "hound"], [image(0), image(6)])],
        "ialtag": [("n", ["bat"], [image(3)]), ("n", ["club"], [image(4)])],
        "madadh-ruadh": [("n", ["fox"], [image(2)])],
        "sionnach": [("n", ["fox"], [image(2)])],
    }


def test_a_sheet_without_a_photo_column_takes_the_files_named_for_its_words(empty, ingest):
    ingest("cù;dog", "bò;cow", "agus;and", header="Word;English")
    pictures = {word: own[0][2] for word, own in contents(empty).items()}
    assert pictures == {"agus": [], "bò": [image(1)], "cù": [image(0), image(6)]}


def test_ingesting_again_follows_the_sheet_and_doubles_nothing(empty, ingest, photos):
    rows = "cù,,dgo,v,cù", "ialtag,1,bat,n,bat", "ialtag,2,club,n,club", "agus,,and,,"
    ingest(*rows)
    before, club = empty.reviews(), empty.senses("ialtag", "gd")[1].id
    assert (ingest(*rows).sheet.glosses_added, empty.reviews()) == (0, before)

    photos.with_name("words.csv").unlink()
    rows = "cù,,dog,n,cù", "ialtag,2,bat,n,bat", "ialtag,1,cudgel,n,club"
    assert ingest(*rows, name="moved.csv").sheet.left_words == ("agus",)
    assert contents(empty) == {
        "agus": [("", ["and"], [])],
        "cù": [("n", ["dog"], [image(0)])],
        "ialtag": [("n", ["cudgel"], [image(4)]), ("n", ["bat"], [image(3)])],
    }
    assert empty.senses("ialtag", "gd")[0].id == club

    ingest("ialtag,1,bat,n,bat", "ialtag,1,,,club", name="moved.csv", sync=True)
    assert contents(empty) == {"ialtag": [("n", ["bat"], [image(3), image(4)])]}
    assert [each.translation for each in empty.reviews()] == ["bat"]


@pytest.mark.parametrize("others", [[], ["agus,,and,,", "ach,,but,,"]], ids=["words", "photos"])
def test_sync_removes_nothing_in_the_run_that_finds_a_sheet_moved(empty, ingest, photos, others):
    kept = "cù,,dog,n,cù", "ialtag,1,bat,n,bat"
    ingest(*kept, "no,,or,,", *others)
    photos.with_name("words.csv").unlink()
    summary = ingest(*kept, name="moved.csv", sync=True)
    assert "words.csv" in summary.unsynced
    assert "no" in summary.sheet.left_words
    assert "no" in contents(empty)
    ingest(*kept, name="moved.csv", sync=True)
    assert list(contents(empty)) == ["cù", "ialtag"]


def test_a_sheet_never_overrules_what_people_did_later(empty, ingest):
    rows = ["cu,,dog; hound,n,cù", "bò,,cow,n,bò", "ialtag,1,bat,n,bat", "ialtag,2,club,n,club"]
    rows += ["sionnach,1,fox,n,", "Sionnach,2,sly,adj,cù (2)"]
    ingest(*rows)
    empty.undo_review(next(each.id for each in empty.reviews() if each.translation == "hound"))
    empty.correct("cu", "dog", "puppy", "gd", reviewer="A")
    empty.rename_word("cu", "cù", "gd")
    empty.remove_entry("bò", "gd")
    empty.remove_sense("sionnach", "gd", 2)
    empty.edit_sense("ialtag", "gd", 1, part_of_speech="n f")
    empty.move_picture("ialtag", image(4), "gd", 1)
    add_word(empty, "ialtag", 7, new_sense=True)
    edited = contents(empty)
    assert edited["cù"] == [("n", ["puppy"], [image(0)])]

    summary = ingest(*rows, sync=True)
    assert (summary.renamed, summary.skipped) == ({"cu": "cù"}, {"removed from the dictionary": 2})
    assert contents(empty) == edited
    rows[1] = "bò,,cow; cattle,n,bò"
    ingest(*rows)
    assert contents(empty) == edited | {"bò": [("n", ["cow", "cattle"], [image(1)])]}


def test_a_sheet_joins_words_that_were_reviewed_before_it(empty, ingest, photos):
    empty.ingest(Folder(photos), "gd")
    empty.accept("cù", "dog", "gd", reviewer="A")
    ingest("cù,1,champion,n,cù (2)", "cù,2,Dog,n,")
    assert contents(empty)["cù"] == [("n", ["champion"], [image(6)]), ("n", ["dog"], [image(0)])]


def test_no_export_overwrites_a_sheet_that_has_no_photographs(empty, ingest, photos):
    ingest("agus,,and,conj,")
    with pytest.raises(InputError):
        empty.export_reviews(file := photos.with_name("words.csv"), "gd")
    assert file.read_text("utf-8").startswith(HEADER)
