"""The endpoints that look up and browse."""

from collections import defaultdict
from contextlib import suppress

from cli.web import messages as m
from cli.web.endpoints import MAX_FILES, MAX_UPLOAD_BYTES, Endpoints, endpoint
from cli.web.errors import Refusal
from cli.web.workers import Lane
from engine.lookup.health import FEW_IMAGES
from engine.results.lookups import Lookup, MethodChoice, ReverseLookup
from engine.results.reviews import Standing
from engine.results.words import Entry, Picture, WordPage
from index_config.errors import MissingIndexError, UnknownWordError
from index_config.languages import language_name


class Api(Endpoints):
    @endpoint("GET", "index")
    def overview(self, ask: m.Ask) -> m.Overview:
        """The indexed languages, and the server's limits."""
        limits = FEW_IMAGES, MAX_UPLOAD_BYTES, MAX_FILES
        try:
            languages, own = self.index.languages(), self.index.language_names()
        except MissingIndexError:
            return m.Overview(False, [], [], {}, *limits)
        names = {each.lang: language_name(each.lang) for each in languages} | own
        return m.Overview(True, languages, self.index.targets(), names, *limits)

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
        options = ask.model_dump(exclude={"explain"})
        found = self.index.translate(progress=self.progress, **options)
        return self._explained(found) if ask.explain else found

    @endpoint("GET", "senses", Lane.SEARCH)
    def translate_senses(self, ask: m.TranslateSenses) -> list[m.TranslatedSense]:
        """Each sense of a word, with its translations, their evidence and what reviewers say."""
        options = ask.model_dump()
        try:
            senses = self.index.translate_senses(progress=self.progress, **options)
        except UnknownWordError:
            # A method that has word vectors knows words which the index lacks.
            found = self.index.translate(progress=self.progress, **options)
            return [m.TranslatedSense(ask.word, None, self._explained(found), None)]
        return [
            m.TranslatedSense(
                each.word,
                each.sense,
                self._explained(each.lookup, each.sense.id) if each.lookup else None,
                self.index.standing(each.word, ask.source, ask.target, sense=each.sense.id),
            )
            for each in senses
        ]

    @endpoint("GET", "standings")
    def standings(self, ask: m.OfPairWord) -> tuple[Standing, ...]:
        """What stands of the decisions on each of a word's senses."""
        return self.index.standings(**ask.model_dump())

    @endpoint("GET", "complete")
    def complete(self, ask: m.Complete) -> list[str]:
        """Words that hold the text, the likeliest first."""
        return self.index.complete(ask.text, ask.lang, k=ask.k)

    @endpoint("POST", "reverse", Lane.MODEL)
    def reverse(self, ask: m.Reverse, upload: bytes) -> ReverseLookup:
        """The words for a picture, whose bytes are the body. It is not stored."""
        return self.index.reverse(upload, progress=self.progress, **ask.model_dump())

    @endpoint("GET", "words")
    def browse(self, ask: m.Browse) -> WordPage:
        """A page of a language's words."""
        return self.index.browse(**ask.model_dump())

    @endpoint("GET", "word")
    def entries(self, ask: m.OfWord) -> tuple[Entry, ...]:
        """The senses, the concreteness and the images of each spelling that a word matches."""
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

    def _explained(self, lookup: Lookup, sense: str | None = None) -> m.ExplainedLookup:
        return m.ExplainedLookup(**vars(lookup), **vars(self.index.explain(lookup, sense=sense)))
