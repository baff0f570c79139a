"""A lexicon as an illustrated dictionary. Every format for readers is written from a `Book`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import groupby
from typing import TYPE_CHECKING

from engine.export.identities import Identities
from engine.export.illustrations import Illustration, Plates
from engine.files.write_rows import Format
from engine.results.lexicon import BookSettings, LexiconEntry, LexiconSummary
from index_config.languages import language_name
from index_config.layout import File
from index_config.outputs import check_output

if TYPE_CHECKING:
    from engine.export.alphabet import Alphabet

# Pictures in files of their own are for other programs to lay out, perhaps larger.
LOOSE_PICTURE_SCALE = 2
_WRITERS = {
    Format.HTML: "picture_dictionary",
    Format.ANKI: "anki",
    Format.LIFT: "lift",
    Format.CLDF: "cldf",
}
# XML cannot hold most of these, and Anki splits its fields at one.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_NUMBER = re.compile(r"\d+[a-z]?\.?")


@dataclass(frozen=True)
class BookSense:
    """`mark` is the number that readers see, and is empty for a word's only sense."""

    entries: tuple[LexiconEntry, ...]
    picture: Illustration | None
    mark: str

    @property
    def first(self) -> LexiconEntry:
        return self.entries[0]

    @property
    def label(self) -> str:
        """What the user calls it, unless that is just its number."""
        label = self.first.sense_label
        return "" if label.rstrip(".") in (self.mark, str(self.first.sense)) else label

    @property
    def guesses(self) -> list[LexiconEntry]:
        return [each for each in self.entries if not each.accepted]


@dataclass(frozen=True)
class Article:
    word: str
    senses: tuple[BookSense, ...]


@dataclass(frozen=True)
class BookLanguage:
    code: str
    name: str
    alphabet: "Alphabet"


@dataclass(frozen=True)
class Book:
    """Its articles are in the order of the source's alphabet."""

    source: BookLanguage
    target: BookLanguage
    settings: BookSettings
    articles: tuple[Article, ...]
    plates: Plates
    ids: Identities

    @property
    def languages(self) -> str:
        return f"{self.source.name}–{self.target.name}"

    @property
    def title(self) -> str:
        return self.settings.title or self.languages

    @property
    def senses(self) -> list[BookSense]:
        return [sense for article in self.articles for sense in article.senses]

    @property
    def entries(self) -> list[LexiconEntry]:
        return [entry for sense in self.senses for entry in sense.entries]

    @property
    def pictures(self) -> dict[str, Illustration]:
        return {each.picture.file_name: each.picture for each in self.senses if each.picture}

    def picture_files(self, scale: int) -> Iterator[tuple[str, bytes]]:
        pictures = self.pictures
        plates = self.plates.of(list(pictures.values()), scale)
        return zip(pictures, (each.jpeg for each in plates), strict=True)


def book_language(code: str, settings: BookSettings) -> BookLanguage:
    from engine.export.alphabet import Alphabet

    name = settings.language_name or language_name(code)
    return BookLanguage(code, name, Alphabet(code, settings.alphabet))


def by_sense(entries: Iterable[LexiconEntry]) -> list[tuple[LexiconEntry, ...]]:
    return [tuple(own) for _, own in groupby(entries, lambda each: (each.word, each.sense))]


def articles(
    senses: Sequence[tuple[LexiconEntry, ...]],
    pictures: Iterable[Illustration | None],
    alphabet: "Alphabet",
) -> tuple[Article, ...]:
    found = []
    for word, group in groupby(zip(senses, pictures, strict=True), lambda each: each[0][0].word):
        own = list(group)
        marks = _marks([entries[0] for entries, _ in own])
        made = (BookSense(*each, mark) for each, mark in zip(own, marks, strict=True))
        found.append(Article(word, tuple(made)))
    return tuple(sorted(found, key=lambda each: alphabet.key(each.word)))


def write_book(book: Book, path: File, form: Format) -> LexiconSummary:
    import_module(f"engine.export.{_WRITERS[form]}").write(book, check_output(path))
    book.ids.keep()
    entries = book.entries
    return LexiconSummary(
        str(path),
        form.value,
        words=len(book.articles),
        entries=len(entries),
        phrases_left_out=0,
        accepted=sum(entry.accepted for entry in entries),
        pictures=sum(sense.picture is not None for sense in book.senses),
        doubtful=sum(entry.doubtful for entry in entries),
        glosses=sum(entry.gloss for entry in entries),
        title=book.title,
        small_pictures=len(book.plates.small),
        unlisted_letters=book.source.alphabet.unlisted(each.word for each in book.articles),
    )


def printable(text: str) -> str:
    """Control characters spelt out."""
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _marks(senses: Sequence[LexiconEntry]) -> list[str]:
    """The user's own numbers, such as 2a and 2b, if every sense has one."""
    if len(senses) == senses[0].sense == 1:
        return [""]
    if all(_NUMBER.fullmatch(each.sense_label) for each in senses):
        return [each.sense_label.rstrip(".") for each in senses]
    return [str(each.sense) for each in senses]
