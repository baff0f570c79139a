"""An Anki deck. Its ids come from its words, so a newer deck updates the cards of an older one."""

import html
import json
import sqlite3
import time
import zipfile
from contextlib import closing
from itertools import count
from pathlib import Path

import genanki

from engine.export.book import Article, Book, printable
from index_config.outputs import writing
from index_config.words import word_hash

_FIELDS = ("Word", "Translation", "Picture", "Credit", "Note")
_STYLE = """
.card { font: 22px/1.4 system-ui, sans-serif; text-align: center; }
.word { font-size: 1.7em; font-weight: 600; }
img { display: block; margin: .6em auto; width: 160px; border-radius: 10px; }
small { display: block; margin-top: .8em; font-size: 12px; opacity: .75; overflow-wrap: anywhere; }
"""


def write(book: Book, path: Path) -> None:
    model = _model(book)
    deck = genanki.Deck(_id("deck", book), f"{book.title} (Pictolex)")
    for position, article in enumerate(book.articles):
        guid = genanki.guid_for("pictolex", book.source, book.target, article.word)
        tags = ["accepted" if article.entries[0].accepted else "unreviewed"]
        tags += ["doubtful"] if article.entries[0].doubtful else []
        deck.add_note(genanki.Note(model, _fields(article), tags=tags, guid=guid, due=position))

    # genanki's own packer wants each picture in a file, and leaves its database behind.
    with closing(sqlite3.connect(":memory:")) as database:
        now = time.time()
        genanki.Package(deck).write_to_db(database.cursor(), now, count(int(1000 * now)))
        database.commit()
        collection = database.serialize()
    pictures = book.pictures
    with writing(path) as scratch, zipfile.ZipFile(scratch, "w") as package:
        package.writestr("collection.anki2", collection, zipfile.ZIP_DEFLATED)
        package.writestr("media", json.dumps(dict(enumerate(pictures))))
        for number, jpeg in enumerate(pictures.values()):
            package.writestr(str(number), jpeg)


def _model(book: Book) -> genanki.Model:
    def shown(field: str, lang: str, style: str = "") -> str:
        # MathJax would typeset a word that has \( in it.
        classes = f"{style} mathjax_ignore tex2jax_ignore".strip()
        return f'<div class="{classes}" lang="{lang}" dir="auto">{{{{{field}}}}}</div>'

    word, meaning = shown("Word", book.source, "word"), shown("Translation", book.target)
    answer, small = '{{FrontSide}}<hr id="answer">', "<small>{{Note}}</small>"
    picture = "{{Picture}}<small>{{Credit}}</small>"
    cards = {
        "Recognise": (word, answer + meaning + picture + small),
        "Recall": (meaning + picture, answer + word + small),
    }
    return genanki.Model(
        _id("note type", book),
        f"Pictolex {book.source} to {book.target}",
        [{"name": name} for name in _FIELDS],
        [{"name": name, "qfmt": front, "afmt": back} for name, (front, back) in cards.items()],
        _STYLE,
    )


def _fields(article: Article) -> list[str]:
    picture, guesses = article.picture, [each for each in article.entries if not each.accepted]
    unreviewed = ", ".join(each.translation for each in guesses)
    shown = (f"{each.translation}{' (doubtful)' * each.doubtful}" for each in article.entries)
    return [
        _text(article.word),
        "<br>".join(map(_text, shown)),
        f'<img src="{picture.file_name}">' if picture else "",
        _text(picture.credit) if picture else "",
        _text(f"Not reviewed: {unreviewed}") if guesses else "",
    ]


def _text(text: str) -> str:
    """Anki reads [sound:...] and [latex] in a field, as well as HTML."""
    return html.escape(printable(text)).replace("[", "&#91;").replace("{", "&#123;")


def _id(kind: str, book: Book) -> int:
    return 2**30 + word_hash(f"pictolex {kind} {book.source} {book.target}") % 2**30
