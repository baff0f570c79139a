"""A lexicon as an illustrated dictionary: each word with the picture that suits it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from itertools import groupby, islice

import numpy as np

from engine.files.write_rows import Format
from engine.kernels.products import products
from engine.lookup.credits import public_origin, public_text, web_link
from engine.lookup.evidence import points_by_word
from engine.pack.language import Language
from engine.results.lexicon import LexiconEntry, LexiconSummary
from engine.results.reviews import Standing
from engine.results.words import Picture
from engine.store.points import Points, hex_list
from index_config.errors import InputError
from index_config.languages import language_name
from index_config.layout import File
from index_config.outputs import check_output

WORDS_PER_READ, PICTURES_TRIED = 64, 3
_WRITERS = {Format.HTML: "picture_dictionary", Format.ANKI: "anki", Format.LIFT: "lift"}
# XML cannot hold most of these, and Anki splits its fields at one.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Illustration:
    """`source` is the picture's page, or else its address or its file's name."""

    file_name: str
    jpeg: bytes
    author: str
    licence: str
    source: str

    @property
    def credit(self) -> str:
        return ", ".join(filter(None, (self.author, self.licence, self.source)))


@dataclass(frozen=True)
class Article:
    word: str
    entries: tuple[LexiconEntry, ...]
    picture: Illustration | None


@dataclass(frozen=True)
class Book:
    source: str
    target: str
    articles: tuple[Article, ...]

    @property
    def title(self) -> str:
        return f"{language_name(self.source)}–{language_name(self.target)}"

    @property
    def pictures(self) -> dict[str, bytes]:
        found = (each.picture for each in self.articles if each.picture)
        return {each.file_name: each.jpeg for each in found}


def illustrate(
    entries: Iterable[LexiconEntry],
    source: Language | None,
    target: Language | None,
    judged: Mapping[str, Standing],
    thumbnail: Callable[[bytes], bytes | None],
    credit: Callable[[Points, int], Picture],
) -> Iterator[Article]:
    def picture(word: str, ours: Points, theirs: Points) -> Illustration | None:
        for row in _best_first(ours, theirs, judged.get(word, Standing(word)))[:PICTURES_TRIED]:
            if jpeg := thumbnail(ours.hashes[row].tobytes()):
                found = credit(ours, row)
                where = web_link(found.page_url) or public_origin(found.origin)
                name = f"pictolex-{found.content_hash}.jpg"
                author, licence = map(public_text, (found.author, found.licence))
                return Illustration(name, jpeg, author, licence, where)
        return None

    words = ((word, tuple(own)) for word, own in groupby(entries, lambda entry: entry.word))
    while batch := dict(islice(words, WORDS_PER_READ)):
        ours = points_by_word(source, batch)
        theirs = points_by_word(target, (own[0].translation for own in batch.values()))
        for word, own in batch.items():
            points = ours.get(word)
            found = points and picture(word, points, theirs.get(own[0].translation, points))
            yield Article(word, own, found or None)


def write_book(book: Book, path: File, form: Format) -> LexiconSummary:
    if not book.articles:
        raise InputError("No translation qualifies, so there is no dictionary to write.")
    import_module(f"engine.export.{_WRITERS[form]}").write(book, check_output(path))
    entries = [entry for article in book.articles for entry in article.entries]
    return LexiconSummary(
        str(path),
        form.value,
        words=len(book.articles),
        entries=len(entries),
        phrases_left_out=0,
        accepted=sum(entry.accepted for entry in entries),
        pictures=sum(article.picture is not None for article in book.articles),
        doubtful=sum(entry.doubtful for entry in entries),
    )


def printable(text: str) -> str:
    """Control characters spelt out."""
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _best_first(ours: Points, theirs: Points, standing: Standing) -> list[int]:
    """Those judged good, then those most like the translation's pictures. None judged bad."""
    centre = theirs.vectors.mean(axis=0, dtype=np.float32, keepdims=True)
    likeness = products(ours.vectors.astype(np.float32), centre)[:, 0]
    hashes = hex_list(ours.hashes)
    rows = [row for row, image in enumerate(hashes) if image not in standing.bad]
    return sorted(rows, key=lambda row: (hashes[row] not in standing.good, -likeness[row]))
