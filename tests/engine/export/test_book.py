"""The formats for readers, each read back as its own readers would."""
# ruff: noqa: F811

import base64
import csv
import io
import json
import re
import shutil
import sqlite3
import subprocess
import tarfile
import zipfile
from contextlib import closing
from xml.etree import ElementTree

import pytest
from PIL import Image
from selectolax.lexbor import LexborHTMLParser
from typer.testing import CliRunner

from cli.main import app
from engine import Index
from engine.export.illustrations import Plates
from engine.progress import silent
from engine.results.lexicon import BookSettings
from index_config.errors import InputError
from ingest import Folder
from ingest.sources.uploads import NewWord, Upload
from tests.support import ROOT, add, clustered_words
from tests.support.gallery import COLOURS, opened_gallery  # noqa: F401

# Word, sense, part of speech, translations, and the colour of its synthetic picture.
SENSES = [
    ("ba", 1, "n", ["bank", "shore"], 0),
    ("ba", 2, "v", ["lean"], 13),
    ("ba", 3, "", ["#1 <b>"], None),
    ("ɓo", 1, "", ["shore"], 26),
    ("-ɛn", 1, "suffix", ["plural"], None),
    ("ŋa", 1, "", ["Cow"], 6),
    ("zu", 1, "", ["ant"], 20),
]


def photograph(colour):
    Image.new("RGB", (1200, 900), COLOURS[colour]).save(encoded := io.BytesIO(), "JPEG")
    return encoded.getvalue()


def colour_of(jpeg):
    if not jpeg:
        return None
    pixel = Image.open(io.BytesIO(jpeg)).getpixel((0, 0))
    return COLOURS.index(tuple(min((8, 120, 232), key=lambda n: abs(n - p)) for p in pixel))


@pytest.fixture(scope="module")
def made(opened_gallery, tmp_path_factory):
    """Only its own language has pictures. The first ones are files, and a later one is uploaded."""
    home = tmp_path_factory.mktemp("book")
    for word, sense, _, _, colour in SENSES:
        if sense == 1 and colour is not None:
            (home / "photos" / word).mkdir(parents=True)
            (home / "photos" / word / "1.jpg").write_bytes(photograph(colour))
    with Index(home / "index", model="colour") as index:
        index.ingest(Folder(home / "photos"), "qac")
        for word, sense, kind, translations, colour in SENSES:
            new = [Upload("a.jpg", photograph(colour))] if sense == 2 else []
            label = "of a tree" * (sense == 2)
            added = NewWord(word, new, new_sense=sense > 1, part_of_speech=kind, label=label)
            index.ingest(added, "qac")
            for each in translations:
                index.accept(word, each, "qac", sense=sense)
    return home


@pytest.fixture
def index(made, tmp_path):
    with Index(shutil.copytree(made / "index", tmp_path / "index")) as opened:
        yield opened


def lexicon(index, *arguments):
    done = CliRunner().invoke(app, ["lexicon", *map(str, arguments), "--index", index.place])
    if done.exception:
        raise done.exception
    return done.stdout


def text(node, selector, default=""):
    return found.text() if (found := node.css_first(selector)) else default


def jpeg_in(node):
    image = node.css_first("img")
    return image and base64.b64decode(image.attributes["src"].partition(",")[2])


def read_html(file):
    for article in LexborHTMLParser(file.read_bytes()).css("article"):
        for sense in article.css(".sense"):
            glosses = [each.text() for each in sense.css(".gloss")]
            number = int(text(sense, ".number", 1))
            yield text(article, "h3"), number, text(sense, ".pos"), glosses, jpeg_in(sense)


def read_lift(file):
    for entry in ElementTree.parse(file).getroot():
        for sense in entry.iter("sense"):
            kind, picture = sense.find("grammatical-info"), sense.find("illustration")
            yield (
                entry.findtext("lexical-unit/form/text"),
                int(sense.get("order")) + 1,
                "" if kind is None else kind.get("value"),
                [each.text for each in sense.findall("gloss[@lang='en']/text")],
                picture is not None
                and (file.parent / "pictures" / picture.get("href")).read_bytes(),
            )


def notes(file):
    with zipfile.ZipFile(file) as deck, closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(deck.read("collection.anki2"))
        media = {name: deck.read(at) for at, name in json.loads(deck.read("media")).items()}
        rows = database.execute("select guid, mid, flds from notes").fetchall()
    return [(guid, model, fields.split("\x1f")) for guid, model, fields in rows], media


def read_apkg(file):
    rows, media = notes(file)
    for _, _, fields in rows:
        word, meaning, picture = (LexborHTMLParser(each).body for each in fields[:3])
        image = picture.css_first("img")
        yield (
            word.text(deep=False),
            int(text(word, "sup", 1)),
            text(meaning, "small").partition(",")[0],
            [each.text() for each in meaning.iter(include_text=True) if each.tag == "-text"],
            image and media[image.attributes["src"]],
        )


def read_zip(file):
    pycldf = pytest.importorskip("pycldf")
    from pycldf.media import MediaTable

    shutil.unpack_archive(file, folder := file.with_suffix(""))
    dataset = pycldf.Dataset.from_metadata(folder / "Dictionary-metadata.json")
    assert dataset.module == "Dictionary"
    assert dataset.validate()
    words = {
        each["id"]: each["headword"] for each in dataset.iter_rows("EntryTable", "id", "headword")
    }
    media = {each.id: each.read() for each in MediaTable(dataset)}
    for row in dataset.iter_rows("SenseTable", "entryReference", "description", "mediaReference"):
        yield (
            words[row["entryReference"]],
            int(row["Number"]),
            row["Part_Of_Speech"] or "",
            row["description"].split("; "),
            media.get(row["mediaReference"]),
        )


READERS = {"html": read_html, "lift": read_lift, "apkg": read_apkg, "zip": read_zip}


@pytest.mark.parametrize("ending", READERS)
def test_every_format_holds_the_same_senses_in_order_with_their_own_pictures(
    index, tmp_path, ending
):
    summary = index.publish(file := tmp_path / f"book.{ending}", "qac")
    found = list(READERS[ending](file))
    assert [(*each[:4], colour_of(each[4])) for each in found] == SENSES
    assert (summary.words, summary.entries, summary.pictures) == (5, 8, 5)
    # 42 mm at 300 to the inch, and twice that for other programs to lay out.
    widths = {Image.open(io.BytesIO(each[4])).width for each in found if each[4]}
    assert (widths, summary.small_pictures) == ({497 if ending in ("html", "apkg") else 994}, 0)

    index.export_reviews(tmp_path / "book.tsv", "qac")
    with (tmp_path / "book.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert {(row["word"].lstrip("'"), int(row["sense"]), row["translation"]) for row in rows} == {
        (word, sense, each) for word, sense, _, glosses, _ in found for each in glosses
    }


def test_the_index_leads_from_each_translation_to_its_senses(index, tmp_path):
    index.publish(file := tmp_path / "book.html", "qac")
    page = LexborHTMLParser(file.read_bytes())
    assert [each.text().replace("\u2002", ": ") for each in page.css("#index p")] == [
        "#1 <b>: ba3",
        "ant: zu",
        "bank: ba1",
        "Cow: ŋa",
        "lean: ba2",
        "plural: -ɛn",
        "shore: ba1, ɓo",
    ]
    for link in page.css("#index a"):
        assert text(page, f"{link.attributes['href']} h3") == text(link, "bdi")
    assert text(page, ".label") == "(of a tree)"
    assert "1.jpg" not in page.text()


def test_a_sense_keeps_its_number_without_the_others_and_the_users_numbers_win(index, tmp_path):
    def numbers():
        index.publish(file := tmp_path / "book.html", "qac")
        return [each.text() for each in LexborHTMLParser(file.read_bytes()).css(".number")]

    for sense, label in enumerate(("1a", "1b", "2."), start=1):
        index.edit_sense("ba", "qac", index.entry("ba", "qac").senses[sense - 1].id, label=label)
    assert numbers() == ["1a", "1b", "2"]
    index.edit_sense("ba", "qac", "1b", label="")
    for each in index.reviews():
        if each.word == "ba" and each.translation != "lean":
            index.undo_review(each.id)
    assert numbers() == ["2"]


def test_settings_are_kept_for_later_runs_and_other_formats(index, tmp_path):
    file, title = tmp_path / "book.html", '</style><i>Our "words" \\ ::'
    said = lexicon(
        *(index, "--from", "qac", "-o", file, "--language-name", "Ŋaɓɛ", "--paper", "Letter"),
        *("--alphabet", "Z, ŋ, ɓ, b, a, ɛ, o, u", "--authors", "The committee"),
    )
    assert "sorted after it: n\n" in said
    expected = BookSettings("", "Ŋaɓɛ", "The committee", "z ŋ ɓ b a ɛ o u", "letter")
    assert (index.book_settings("qac"), index.language_names()) == (expected, {"qac": "Ŋaɓɛ"})
    for ending, read in READERS.items():
        assert index.publish(other := tmp_path / f"b.{ending}", "qac").title == "Ŋaɓɛ–English"
        assert list(dict.fromkeys(each[0] for each in read(other))) == [
            "zu",
            "ŋa",
            "ɓo",
            "ba",
            "-ɛn",
        ]

    index.set_book_settings("qac", title=title, alphabet="")
    assert index.book_settings("qac", "fr").title == ""
    with pytest.raises(InputError, match="a4 or letter"):
        index.publish(file, "qac", title="Lost", language_name="Lost", paper="a5")
    index.publish(file, "qac")
    page = LexborHTMLParser(file.read_bytes())
    assert (text(page, "h1"), text(page, "h3"), page.css("i")) == (title, "ba", [])
    assert text(page, ".kind") == "Ŋaɓɛ–English picture dictionary"
    assert "qac" not in page.body.text()

    index.copy(tmp_path / "copy")
    with Index(tmp_path / "copy") as copied:
        assert copied.book_settings("qac") == index.book_settings("qac")


def test_a_picture_whose_original_has_gone_is_counted(made, index, tmp_path):
    (original := made / "photos/zu/1.jpg").rename(tmp_path / "away.jpg")
    try:
        said = lexicon(index, "--from", "qac", "-o", file := tmp_path / "book.html")
    finally:
        (tmp_path / "away.jpg").rename(original)
    assert "1 picture will print blurred" in said
    assert colour_of(list(read_html(file))[-1][4]) == 20


def test_a_large_book_has_smaller_pictures():
    sizes = [Plates(count, None, silent).millimetres for count in (1, 500, 1000, 5000)]
    assert sizes == [42, 42, 29, 24]


@pytest.mark.parametrize("ending", READERS)
def test_a_language_without_pictures_makes_a_book(index, tmp_path, ending):
    index.ingest(NewWord("שלום"), "qad")
    index.accept("שלום", "peace", "qad")
    index.publish(file := tmp_path / f"book.{ending}", "qad")
    assert [(*each[:4], colour_of(each[4])) for each in READERS[ending](file)] == [
        ("שלום", 1, "", ["peace"], None)
    ]


def ids(index, folder, source):
    """By word: its entry's id, its senses' ids, and its notes' ids."""
    for ending in ("lift", "apkg"):
        index.publish(folder / f"ids.{ending}", source, doubtful=True)
    guids = iter(notes(folder / "ids.apkg")[0])
    return {
        entry.findtext("lexical-unit/form/text"): [
            entry.get("guid"),
            *((sense.get("id"), *next(guids)[:2]) for sense in entry.iter("sense")),
        ]
        for entry in ElementTree.parse(folder / "ids.lift").getroot()
    }


def test_ids_outlast_corrections_and_new_spellings(index, tmp_path):
    before = ids(index, tmp_path, "qac")
    index.correct("zu", "ant", "termite", "qac")
    index.correct("ba", "lean", "bend", "qac", sense=2)
    index.rename_word("ba", "bb", "qac")
    index.rename_word("bb", "baa", "qac")
    index.ingest(NewWord("ba"), "qac")
    index.accept("ba", "bank", "qac")
    after = ids(index, tmp_path, "qac")
    assert after == ids(index, tmp_path, "qac")
    newcomer, before["baa"] = after.pop("ba"), before.pop("ba")
    assert after == before
    every = [each for own in (newcomer, *after.values()) for each in own]
    assert len({each[0] for each in every[1:] if isinstance(each, tuple)}) == len(SENSES) + 1
    assert len(set(every)) == len(every)


@pytest.fixture
def released(tmp_path):
    with tarfile.open(ROOT / "tests/formats/1-trained.tar.xz") as archive:
        archive.extractall(tmp_path / "released", filter="data")
    with Index(tmp_path / "released/index") as opened:
        yield opened


def test_ids_are_those_that_0_2_0_exported(released, tmp_path):
    released.rename_word("id1", "respelt", "id")
    assert ids(released, tmp_path, "id")["respelt"] == [
        "32effdd9-3e56-510f-9376-c38df9ab1b5e",
        ("027ea5ec-6c9e-5896-867b-a013aa10ad4e", "pi,7G5y^Ps", 2111880661),
    ]


@pytest.fixture(scope="module")
def gapped(tmp_path_factory):
    """English has the meanings of half of the synthetic Indonesian words, and of no French one."""
    with Index(tmp_path_factory.mktemp("gapped") / "index") as opened:
        add(opened, "en", clustered_words("en", [6] * 30, 64, seed=1))
        add(opened, "id", clustered_words("id", [6] * 60, 64, seed=2))
        add(opened, "fr", clustered_words("fr", [6] * 2, 64, seed=3, meanings_seed=1))
        yield opened


def test_doubtful_guesses_are_left_out_counted_and_can_be_had_marked(gapped, tmp_path):
    guesses = list(gapped.lexicon("id", k=1))
    sure = {each.word for each in guesses if each.accepted or each.confidence >= 0.7}
    left = len(guesses) - len(sure)
    assert min(left, len(sure)) > 1
    for ending, read in READERS.items():
        summary = gapped.publish(file := tmp_path / f"book.{ending}", "id")
        assert {each[0] for each in read(file)} == sure
        assert (summary.doubtful, summary.doubtful_left_out, summary.words_left_out) == (
            0,
            left,
            left,
        )
    assert gapped.publish(tmp_path / "a.tsv", "id", k=1).doubtful == left
    assert gapped.publish(tmp_path / "a.tsv", "id", k=1, doubtful=False).words == len(sure)

    asked = (gapped, "--from", "id", "-o", file := tmp_path / "book.html")
    assert f"Left out {left} doubtful translations, and {left} words" in lexicon(*asked)
    for option in (["--doubtful"], ["--min-confidence", "1e-9"]):
        assert "Left out" not in lexicon(*asked, *option)
        page = LexborHTMLParser(file.read_bytes())
        assert [text(page, part).count("(?)") for part in ("main", "#index")] == [left, left]
    with pytest.raises(InputError, match="Every guess is doubtful"):
        gapped.publish(file, "fr")


def test_lift_has_only_what_version_0_13_allows(index, gapped, tmp_path):
    """Each element's attributes, and a pattern for its children."""
    allowed = {
        "lift": ({"version", "producer"}, "(entry )*"),
        "entry": ({"id", "guid"}, "lexical-unit (sense )+"),
        "sense": (
            {"id", "order"},
            "(grammatical-info )?(gloss )+(trait )?(note )+(illustration )?",
        ),
        "grammatical-info": ({"value"}, ""),
        "trait": ({"name", "value"}, ""),
        "note": ({"type"}, "form "),
        "illustration": ({"href"}, "(label )?"),
        "text": (set(), ""),
    }
    allowed |= dict.fromkeys(("lexical-unit", "label"), (set(), "form "))
    allowed |= dict.fromkeys(("form", "gloss"), ({"lang"}, "text "))
    for each, source in ((index, "qac"), (gapped, "id")):
        each.publish(file := tmp_path / "book.lift", source, k=2, doubtful=True)
        for element in ElementTree.parse(file).iter():
            attributes, children = allowed[element.tag]
            assert attributes - {"type"} <= element.attrib.keys() <= attributes
            assert re.fullmatch(children, "".join(f"{child.tag} " for child in element))
            kinds = [note.get("type") for note in element.findall("note")]
            assert len(kinds) == len(set(kinds))


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
def test_pages_have_the_papers_size_and_numbers(index, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    file, pdf = tmp_path / "book.html", tmp_path / "book.pdf"
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        for paper, points in (("a4", (595, 842)), ("letter", (612, 792))):
            index.publish(file, "qac", paper=paper, title='Our "words"')
            page.goto(file.as_uri())
            page.pdf(path=pdf, prefer_css_page_size=True)
            boxes = subprocess.check_output(["pdftotext", "-bbox", pdf, "-"])
            sheets = ElementTree.fromstring(boxes).findall(".//{*}page")
            assert len(sheets) == 3
            for number, sheet in enumerate(sheets, start=1):
                assert tuple(round(float(sheet.get(n))) for n in ("width", "height")) == points
                words = [each.text for each in sorted(sheet, key=lambda e: float(e.get("yMin")))]
                assert words[:2] == ["Our", '"words"']
                assert words[-1] == (str(number) if number > 1 else "Pictolex.")
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        browser.close()
