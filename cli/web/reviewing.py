"""The endpoints that review and publish, and their messages."""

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
from engine.results.reviews import ImageQuality, Review, ReviewProgress, Standing
from index_config.errors import InputError


class JudgeTranslation(m.OfPairWord):
    verdict: Literal["accepted", "rejected", "corrected"]
    translation: m.Word
    correction: m.Typed = Field("", description="The right word, for the verdict `corrected`.")


class JudgePicture(m.OfPicture):
    verdict: Literal["good", "bad"]


class Reviews(m.OfPair):
    offset: int = Field(0, ge=0)
    k: m.Count = 50


class Undo(m.Ask):
    id: str = Field(max_length=64)


class Waiting(m.OfPair):
    after: m.Typed = ""
    k: m.Count = 10


class Download(m.OfPair):
    format: Literal["tsv", "csv", "html", "anki", "lift"]


@dataclass(frozen=True)
class PictureQuality:
    """`removable` counts the pictures that were judged bad and are still indexed."""

    table: list[ImageQuality]
    removable: int


class Reviewing(Endpoints):
    @endpoint("POST", "reviews/translations")
    def judge_translation(self, ask: JudgeTranslation) -> Review:
        """Accept, reject or correct a translation."""
        pair, languages = (ask.word, ask.translation), (ask.source, ask.target)
        if ask.verdict == "corrected":
            return self.index.correct(*pair, ask.correction, *languages)
        if ask.correction:
            raise InputError("A correction needs the verdict corrected.")
        judge = self.index.accept if ask.verdict == "accepted" else self.index.reject
        return judge(*pair, *languages)

    @endpoint("POST", "reviews/pictures")
    def judge_picture(self, ask: JudgePicture) -> Review:
        """Mark a picture good or bad for its word."""
        good = ask.verdict == "good"
        return self.index.judge_picture(ask.word, ask.content_hash, ask.lang, good=good)

    @endpoint("GET", "reviews")
    def reviews(self, ask: Reviews) -> list[Review]:
        """Decisions on a pair's translations and on its first language's pictures, latest first."""
        return self.index.reviews(ask.source, ask.target)[::-1][ask.offset : ask.offset + ask.k]

    @endpoint("DELETE", "reviews/{id}")
    def undo(self, ask: Undo) -> Review:
        """Take back a decision."""
        return self.index.undo_review(ask.id)

    @endpoint("GET", "standing")
    def standing(self, ask: m.OfPairWord) -> Standing:
        """What stands of the decisions on a word."""
        return self.index.standing(**ask.model_dump())

    @endpoint("GET", "progress")
    def review_progress(self, ask: Waiting) -> ReviewProgress:
        """How far the review of a pair has come, and the words that are next."""
        return self.index.review_progress(**ask.model_dump())

    @endpoint("GET", "quality")
    def quality(self, ask: m.OfLanguage) -> PictureQuality:
        """The share of pictures judged good, by their word's concreteness."""
        removable = len(self.index.rejected_pictures(ask.lang))
        return PictureQuality(self.index.image_quality(ask.lang), removable)

    @endpoint("POST", "prune", Lane.BULK)
    def prune(self, ask: m.OfLanguage) -> Removal:
        """Remove the pictures that were judged bad. This cannot be undone."""
        return self.index.remove_pictures(ask.lang, self.index.rejected_pictures(ask.lang))

    @endpoint("GET", "dictionary", Lane.BULK)
    def dictionary(self, ask: Download) -> m.File:
        """The accepted translations as a file. LIFT comes zipped, with its pictures."""
        form = Format(ask.format)
        codes = self.index.language_code(ask.source), self.index.language_code(ask.target)
        with TemporaryDirectory() as scratch:
            (folder := Path(scratch, "dictionary")).mkdir()
            file = folder / f"{'-'.join(codes)}{ending_of(form)}"
            if form in ILLUSTRATED_FORMATS:
                self.index.publish(file, *codes, reviews="only", progress=self.progress)
            else:
                self.index.export_reviews(file, *codes)
            if form == Format.LIFT:
                file = Path(shutil.make_archive(str(Path(scratch, file.name)), "zip", folder))
            return m.File(file.read_bytes(), "application/octet-stream", file.name)
