"""The endpoints of the Publish page, and their messages."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from pydantic import Field

from cli.web import messages as m
from cli.web.endpoints import Endpoints, endpoint
from cli.web.workers import Lane
from engine.files.write_rows import ILLUSTRATED_FORMATS, Format, ending_of
from engine.results.items import Removal
from engine.results.lexicon import BookSettings, Paper
from engine.results.reviews import ImageQuality, PrunePlan, Review

DECISIONS_A_PAGE = 20


class Confirmed(m.Ask):
    word: m.Word
    content_hash: m.Hash


class Prune(m.OfLanguage):
    pictures: list[Confirmed] | None = Field(
        None, description="Those of the plan that was confirmed. Default: all that are judged bad."
    )
    words_going: list[m.Word] | None = Field(
        None, description="Those of the plan. If another would go too, nothing is removed."
    )


class Decisions(m.OfPair):
    page: int = Field(1, ge=1, description="One past the end gives the last.")


class Download(m.OfPair):
    format: Literal["tsv", "csv", "html", "anki", "lift", "cldf"]
    guesses: bool = Field(False, description="Add a confident guess where none is accepted.")


class EditBook(m.OfPair):
    """What is left out stays as it is, and empty text restores the default."""

    title: m.Typed | None = None
    language_name: m.Typed | None = None
    authors: m.Typed | None = None
    alphabet: m.Typed | None = Field(None, description="The letters in order, between spaces.")
    paper: Paper | None = None


@dataclass(frozen=True)
class PictureQuality:
    """`removable` counts the pictures that were judged bad and are still indexed."""

    table: list[ImageQuality]
    removable: int


@dataclass(frozen=True)
class DecisionPage:
    page: int
    pages: int
    reviews: list[Review]


class Publishing(Endpoints):
    @endpoint("GET", "decisions")
    def decisions(self, ask: Decisions) -> DecisionPage:
        """A page of what `reviews` lists."""
        reviews = self.index.reviews(ask.source, ask.target)[::-1]
        starts = range(0, len(reviews) or 1, DECISIONS_A_PAGE)
        page = min(ask.page, len(starts))
        return DecisionPage(page, len(starts), reviews[starts[page - 1] :][:DECISIONS_A_PAGE])

    @endpoint("GET", "quality")
    def quality(self, ask: m.OfLanguage) -> PictureQuality:
        """The share of pictures judged good, by their word's concreteness."""
        removable = len(self.index.rejected_pictures(ask.lang))
        return PictureQuality(self.index.image_quality(ask.lang), removable)

    @endpoint("GET", "prune")
    def prune_plan(self, ask: m.OfLanguage) -> PrunePlan:
        """The pictures that are judged bad, and the words that have no others."""
        return self.index.prune_plan(ask.lang)

    @endpoint("POST", "prune", Lane.WRITE)
    def prune(self, ask: Prune) -> Removal:
        """Remove pictures that are judged bad. This cannot be undone."""
        pictures = (
            self.index.rejected_pictures(ask.lang)
            if ask.pictures is None
            else [(each.word, each.content_hash.lower()) for each in ask.pictures]
        )
        return self.index.prune(ask.lang, pictures, words_going=ask.words_going)

    @endpoint("GET", "book")
    def book(self, ask: m.OfPair) -> BookSettings:
        """The dictionary's title, language name, authors, alphabet and paper size."""
        return self.index.book_settings(ask.source, ask.target)

    @endpoint("POST", "book", Lane.WRITE)
    def edit_book(self, ask: EditBook) -> BookSettings:
        """Change some of those."""
        return self.index.set_book_settings(**ask.model_dump())

    @endpoint("GET", "dictionary", Lane.BULK)
    def dictionary(self, ask: Download) -> m.File:
        """The accepted translations as a file. LIFT comes zipped, with its pictures."""
        form = Format(ask.format)
        codes = self.index.language_code(ask.source), self.index.language_code(ask.target)
        with TemporaryDirectory() as scratch:
            (folder := Path(scratch, "dictionary")).mkdir()
            file = folder / f"{'-'.join(codes)}{ending_of(form)}"
            if ask.guesses:
                # As the formats for readers choose, so that a spreadsheet holds the same words.
                self.index.publish(file, *codes, k=1, doubtful=False, progress=self.progress)
            elif form in ILLUSTRATED_FORMATS:
                self.index.publish(file, *codes, reviews="only", progress=self.progress)
            else:
                self.index.export_reviews(file, *codes)
            if form == Format.LIFT:
                file = Path(shutil.make_archive(str(Path(scratch, file.name)), "zip", folder))
            return m.File(file.read_bytes(), "application/octet-stream", file.name)
