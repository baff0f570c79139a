"""The Publish page's files, each read back as (word, translation) pairs in order."""

import csv
import io
import re
import sqlite3
import zipfile
from contextlib import closing
from xml.etree import ElementTree

from selectolax.lexbor import LexborHTMLParser


def _rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def _book(file):
    return [
        (article.css_first("h3").text(), gloss.text())
        for article in LexborHTMLParser(file.read_text("utf-8")).css("article")
        for gloss in article.css(".gloss")
    ]


def _deck(file):
    with zipfile.ZipFile(file) as package, closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(package.read("collection.anki2"))
        notes = [fields for (fields,) in database.execute("select flds from notes order by id")]
    bare = (re.sub(r"<(sup|small)>.*?</\1>", "", note).split("\x1f") for note in notes)
    return [
        (LexborHTMLParser(word).text(), LexborHTMLParser(gloss).text())
        for word, glosses, *_ in bare
        for gloss in glosses.split("<br>")
    ]


def _lift(file):
    with zipfile.ZipFile(file) as package:
        (name,) = (each for each in package.namelist() if each.endswith(".lift"))
        entries = ElementTree.fromstring(package.read(name))
    return [
        (entry.findtext("lexical-unit/form/text"), gloss.text)
        for entry in entries
        for gloss in entry.iterfind("sense/gloss/text")
    ]


def _spreadsheet(file):
    return [(row["word"], row["translation"]) for row in _rows(file.read_bytes())]


def _cldf(file):
    with zipfile.ZipFile(file) as package:
        words = {row["ID"]: row["Headword"] for row in _rows(package.read("entries.csv"))}
        senses = _rows(package.read("senses.csv"))
    return [(words[row["Entry_ID"]], g) for row in senses for g in row["Description"].split("; ")]


READERS = {
    "Picture dictionary": _book,
    "Anki deck": _deck,
    "LIFT": _lift,
    "Spreadsheet": _spreadsheet,
    "CLDF": _cldf,
}


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).click()
    return started.value.path()


def downloaded_pairs(page):
    """Of every format that the page offers."""
    page.locator(".download").first.wait_for()
    offered = page.locator(".download strong").all_inner_texts()
    return {name: set(READERS[name](download(page, name))) for name in offered}
