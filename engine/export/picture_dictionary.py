"""A picture dictionary as one page that prints well and loads nothing."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Collection
from importlib import resources
from pathlib import Path

import regex
from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from engine.export.book import Book, BookSense, printable
from engine.results.lexicon import LexiconEntry
from index_config.outputs import writing

_STRONG = regex.compile(r"(\p{Bidi_Class=R}|\p{Bidi_Class=AL})|\p{Bidi_Class=L}")


def write(book: Book, path: Path) -> None:
    articles = {each.word: each for each in book.articles}
    index: dict[str, list[tuple[BookSense, LexiconEntry]]] = defaultdict(list)
    for sense in book.senses:
        for entry in sense.entries:
            index[entry.translation].append((sense, entry))
    pictures = [each.picture for each in book.senses if each.picture]
    credits = dict.fromkeys(each.credit for each in pictures if each.credit)
    plates, entries = book.plates.of(pictures), book.entries

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "printable": printable,
        "base64": lambda data: b64encode(data).decode(),
        "css": lambda text: Markup("".join(f"\\{ord(each):06x}" for each in text)),
    }
    source = resources.files(__package__).joinpath("picture_dictionary.html").read_text("utf-8")
    page = environment.from_string(source).generate(
        book=book,
        articles=articles,
        places={word: number for number, word in enumerate(articles, start=1)},
        sections=book.source.alphabet.sections(articles),
        direction=_direction(articles),
        index=index,
        index_sections=book.target.alphabet.sections(index),
        index_direction=_direction(index),
        guesses=sum(not entry.accepted for entry in entries),
        accepted=sum(entry.accepted for entry in entries),
        doubtful=sum(entry.doubtful for entry in entries),
        next_plate=lambda: next(plates),
        credits={credit: number for number, credit in enumerate(credits, start=1)},
        uncredited=sum(not each.credit for each in pictures),
    )
    with writing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.writelines(page)


def _direction(words: Collection[str]) -> str:
    leftwards = sum(bool(found[1]) for word in words if (found := _STRONG.search(word)))
    return "rtl" if 2 * leftwards > len(words) else "ltr"
