"""An Anki deck with a note for each sense. A newer deck updates the cards of an older one."""

import html
import json
import re
import sqlite3
import time
import zipfile
from contextlib import closing
from itertools import count
from pathlib import Path

import genanki

from engine.export.book import Book, BookSense, printable
from engine.results.entries import FIRST_SENSE
from index_config.outputs import writing
from index_config.words import word_hash

_FIELDS = ("Word", "Translation", "Picture", "Credit", "Note")
_STYLE = """
.card { font: 22px/1.4 system-ui, sans-serif; text-align: center; }
.word { font-size: 1.7em; font-weight: 600; }
img { display: block; margin: .6em auto; max-width: min(100%, 320px); max-height: 320px;
      border-radius: 10px; }
small { display: block; margin-top: .8em; font-size: 12px; opacity: .75; overflow-wrap: anywhere; }
"""


def write(book: Book, path: Path) -> None:
    model = _model(book)
    # Anki would make a deck within a deck at "::".
    name = re.sub(":+", ":", printable(book.title))
    deck = genanki.Deck(_id("deck", book), f"{name} (Pictolex)")
    for position, sense in enumerate(book.senses):
        tags = ["accepted" if sense.first.accepted else "unreviewed"]
        tags += ["doubtful"] if sense.first.doubtful else []
        tags += ["gloss"] if sense.first.gloss else []
        guid = _guid(book, sense)
        deck.add_note(genanki.Note(model, _fields(sense), tags=tags, guid=guid, due=position))

    # genanki's own packer wants each picture in a file, and leaves its database behind.
    with closing(sqlite3.connect(":memory:")) as database:
        now = time.time()
        genanki.Package(deck).write_to_db(database.cursor(), now, count(int(1000 * now)))
        database.commit()
        collection = database.serialize()
    with writing(path) as scratch, zipfile.ZipFile(scratch, "w") as package:
        package.writestr("collection.anki2", collection, zipfile.ZIP_DEFLATED)
        package.writestr("media", json.dumps(dict(enumerate(book.pictures))))
        for number, (_, jpeg) in enumerate(book.picture_files(scale=1)):
            package.writestr(str(number), jpeg)


def _model(book: Book) -> genanki.Model:
    def shown(field: str, lang: str, style: str = "") -> str:
        # MathJax would typeset a word that has \( in it.
        classes = f"{style} mathjax_ignore tex2jax_ignore".strip()
        return f'<div class="{classes}" lang="{lang}" dir="auto">{{{{{field}}}}}</div>'

    source, target = book.source.code, book.target.code
    word, meaning = shown("Word", source, "word"), shown("Translation", target)
    answer, small = '{{FrontSide}}<hr id="answer">', "<small>{{Note}}</small>"
    picture = "{{Picture}}<small>{{Credit}}</small>"
    cards = {
        "Recognise": (word, answer + meaning + picture + small),
        "Recall": (meaning + picture, answer + word + small),
    }
    return genanki.Model(
        _id("note type", book),
        f"Pictolex {source} to {target}",
        [{"name": name} for name in _FIELDS],
        [{"name": name, "qfmt": front, "afmt": back} for name, (front, back) in cards.items()],
        _STYLE,
    )


def _fields(sense: BookSense) -> list[str]:
    picture = sense.picture
    unreviewed = ", ".join(each.translation for each in sense.guesses)
    shown = (f"{each.translation}{' (doubtful)' * each.doubtful}" for each in sense.entries)
    about = ", ".join(filter(None, (sense.first.part_of_speech, sense.label)))
    return [
        _text(sense.first.word) + (sense.mark and f"<sup>{sense.mark}</sup>"),
        "<br>".join(map(_text, shown)) + (about and f"<small>{_text(about)}</small>"),
        f'<img src="{picture.file_name}">' if picture else "",
        _text(str(picture.credit)) if picture else "",
        _text(f"Not reviewed: {unreviewed}") if unreviewed else "",
    ]


def _guid(book: Book, sense: BookSense) -> str:
    first = sense.first
    later = () if first.sense_id == FIRST_SENSE else (first.sense_id,)
    codes = book.source.code, book.target.code
    return str(genanki.guid_for("pictolex", *codes, book.ids.seed(first.word), *later))


def _text(text: str) -> str:
    """Anki reads [sound:...] and [latex] in a field, as well as HTML."""
    return html.escape(printable(text)).replace("[", "&#91;").replace("{", "&#123;")


def _id(kind: str, book: Book) -> int:
    return 2**30 + word_hash(f"pictolex {kind} {book.source.code} {book.target.code}") % 2**30
