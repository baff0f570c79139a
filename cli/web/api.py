"""The endpoints that look up and browse."""

from collections import defaultdict
from contextlib import suppress

from cli.web import messages as m
from cli.web.endpoints import MAX_UPLOAD_BYTES, Endpoints, endpoint
from cli.web.errors import Refusal
from cli.web.workers import Lane
from engine.lookup.health import FEW_IMAGES
from engine.results.lookups import Lookup, MethodChoice, ReverseLookup
from engine.results.words import Entry, Picture, WordPage
from index_config.errors import UnknownWordError


class Api(Endpoints):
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
