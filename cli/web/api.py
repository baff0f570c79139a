"""The endpoints. Their annotations check each request, and make the OpenAPI description."""

import shutil
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar, get_type_hints

from cli.web import messages as m
from cli.web.errors import Refusal
from cli.web.workers import Lane
from engine import Index
from engine.files.write_rows import ILLUSTRATED_FORMATS, Format, ending_of
from engine.lookup.health import FEW_IMAGES
from engine.progress import Progress
from engine.results.items import Removal
from engine.results.lookups import Lookup, MethodChoice, ReverseLookup
from engine.results.reviews import Review, ReviewProgress, Standing
from engine.results.words import Entry, Picture, WordPage
from index_config.errors import InputError, UnknownWordError

MAX_UPLOAD_BYTES, MAX_JSON_BYTES = 32 * 2**20, 2**20
Handler = TypeVar("Handler", bound=Callable[..., object])


@dataclass(frozen=True)
class Endpoint:
    """A POST takes its `ask` as JSON, unless its body is an `upload`."""

    method: str
    path: str
    lane: Lane
    handler: Callable[..., object]
    ask: type[m.Ask]
    reply: Any
    upload: bool = False

    @property
    def takes_json(self) -> bool:
        return self.method == "POST" and not self.upload


ENDPOINTS: list[Endpoint] = []


def endpoint(method: str, path: str, lane: Lane = Lane.QUICK) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        hints = get_type_hints(handler)
        shapes = hints["ask"], hints["return"], "upload" in hints
        ENDPOINTS.append(Endpoint(method, f"/api/{path}", lane, handler, *shapes))
        return handler

    return register


@dataclass(frozen=True)
class Api:
    index: Index
    progress: Progress

    @endpoint("GET", "index")
    def overview(self, ask: m.Ask) -> m.Overview:
        """The indexed languages, and the server's limits."""
        return m.Overview(self.index.languages(), FEW_IMAGES, MAX_UPLOAD_BYTES)

    @endpoint("GET", "methods")
    def methods(self, ask: m.OfPair) -> list[str]:
        """The methods that are ready for a pair of languages."""
        return self.index.methods(ask.source, ask.target)

    @endpoint("GET", "method-choices")
    def method_choices(self, ask: m.OfPair) -> list[MethodChoice]:
        """Those methods with their labels, and which of them is the pair's default."""
        return self.index.method_choices(ask.source, ask.target)

    @endpoint("GET", "translate", Lane.SEARCH)
    def translate(self, ask: m.Translate) -> Lookup | m.ExplainedLookup:
        """A word's translations, as `engine translate --json` gives them."""
        options = ask.model_dump(exclude={"word", "explain"})
        (found,) = self.index.translate_many([ask.word], progress=self.progress, **options)
        if isinstance(found, UnknownWordError):
            raise found
        if not ask.explain:
            return found
        return m.ExplainedLookup(**vars(found), **vars(self.index.explain(found)))

    @endpoint("GET", "complete")
    def complete(self, ask: m.Complete) -> list[str]:
        """Words that hold the text, the likeliest first."""
        return self.index.complete(ask.text, ask.lang, k=ask.k)

    @endpoint("POST", "reverse", Lane.MODEL)
    def reverse(self, ask: m.Reverse, upload: bytes) -> ReverseLookup:
        """The words for a picture, whose bytes are the body. It is not stored."""
        return self.index.reverse(upload, **ask.model_dump())

    @endpoint("GET", "words")
    def browse(self, ask: m.Browse) -> WordPage:
        """A page of a language's words."""
        return self.index.browse(**ask.model_dump())

    @endpoint("GET", "word")
    def entries(self, ask: m.OfWord) -> tuple[Entry, ...]:
        """The concreteness and the images of each spelling that a word matches."""
        return self.index.entries(ask.word, ask.lang)

    @endpoint("GET", "pictures")
    def pictures(self, ask: m.OfWord) -> list[Picture]:
        """A word's pictures, with their sources and licences."""
        return self.index.pictures(ask.word, ask.lang)

    @endpoint("POST", "credits")
    def credits(self, ask: m.Credits) -> list[Picture]:
        """The sources and licences of those of these pictures that are indexed."""
        wanted, found = defaultdict(set), []
        for each in ask.pictures:
            wanted[each.lang, each.word].add(each.content_hash.lower())
        for (lang, word), hashes in wanted.items():
            with suppress(UnknownWordError):
                found += self.index.pictures(word, lang, hashes)
        return found

    @endpoint("GET", "thumbnails/{content_hash}")
    def thumbnail(self, ask: m.Thumbnail) -> m.File:
        """A picture as a small JPEG."""
        if (jpeg := self.index.thumbnail(ask.content_hash)) is None:
            raise Refusal(404, "not_found", "The index holds no picture with that hash.")
        return m.File(jpeg, "image/jpeg")

    @endpoint("POST", "reviews/translations")
    def judge_translation(self, ask: m.JudgeTranslation) -> Review:
        """Accept, reject or correct a translation."""
        pair, languages = (ask.word, ask.translation), (ask.source, ask.target)
        if ask.verdict == "corrected":
            return self.index.correct(*pair, ask.correction, *languages)
        if ask.correction:
            raise InputError("A correction needs the verdict corrected.")
        judge = self.index.accept if ask.verdict == "accepted" else self.index.reject
        return judge(*pair, *languages)

    @endpoint("POST", "reviews/pictures")
    def judge_picture(self, ask: m.JudgePicture) -> Review:
        """Mark a picture good or bad for its word."""
        good = ask.verdict == "good"
        return self.index.judge_picture(ask.word, ask.content_hash, ask.lang, good=good)

    @endpoint("GET", "reviews")
    def reviews(self, ask: m.Reviews) -> list[Review]:
        """Decisions on a pair's translations and on its first language's pictures, latest first."""
        return self.index.reviews(ask.source, ask.target)[::-1][ask.offset : ask.offset + ask.k]

    @endpoint("DELETE", "reviews/{id}")
    def undo(self, ask: m.Undo) -> Review:
        """Take back a decision."""
        return self.index.undo_review(ask.id)

    @endpoint("GET", "standing")
    def standing(self, ask: m.OfPairWord) -> Standing:
        """What stands of the decisions on a word."""
        return self.index.standing(**ask.model_dump())

    @endpoint("GET", "progress")
    def review_progress(self, ask: m.Waiting) -> ReviewProgress:
        """How far the review of a pair has come, and the words that are next."""
        return self.index.review_progress(**ask.model_dump())

    @endpoint("GET", "quality")
    def quality(self, ask: m.OfLanguage) -> m.PictureQuality:
        """The share of pictures judged good, by their word's concreteness."""
        removable = len(self.index.rejected_pictures(ask.lang))
        return m.PictureQuality(self.index.image_quality(ask.lang), removable)

    @endpoint("POST", "prune", Lane.BULK)
    def prune(self, ask: m.OfLanguage) -> Removal:
        """Remove the pictures that were judged bad. This cannot be undone."""
        return self.index.remove_pictures(ask.lang, self.index.rejected_pictures(ask.lang))

    @endpoint("GET", "dictionary", Lane.BULK)
    def dictionary(self, ask: m.Download) -> m.File:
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
