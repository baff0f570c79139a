"""The verbs that translate words and pictures."""

import os
from collections.abc import Iterable, Iterator
from functools import cache, partial
from operator import length_hint

from numpy.typing import ArrayLike

from engine.api.lists import Lists
from engine.embed.english import is_english
from engine.kernels.threads import overlapped
from engine.lookup import reverse
from engine.lookup import translate as lookup
from engine.lookup.fallback import Fallback
from engine.lookup.guessers import ByPictures, FromList
from engine.lookup.senses import likeness_in
from engine.methods.base import ListMethod, Pair
from engine.methods.registry import GLOSS, AnyMethod, method_for, pictured_target, ready_methods
from engine.options import Search, check_limits, choose
from engine.pack.language import SourceWord
from engine.progress import Progress, silent
from engine.results.lookups import Lookup, MethodChoice, ReverseLookup
from engine.search.searcher import QUERIES_PER_DEVICE_SCAN, bulk_search
from engine.write.word_lists import listed_languages
from index_config.errors import UnknownWordError
from index_config.layout import File

IN_BULK, WORDS_PER_BATCH = (Search.SCAN, Search.GPU), 32


class Translate(Lists):
    def translate(
        self,
        word: str,
        source: str,
        target: str = "en",
        *,
        k: int = 10,
        method: AnyMethod | None = None,
        search: str = Search.AUTO,
        min_concreteness: float | None = None,
        glosses: bool | None = None,
        split: bool = False,
        progress: Progress = silent,
    ) -> Lookup:
        """The `k` words of `target` that best match the pictures of `word`.

        Without a `method`, the pair of languages gets its default: see `method_choices`.

        A doubtful answer has `glosses` beside it. By default they are left out where the model has
        yet to embed their list. With `split`, pictures that show several things give
        `found_senses`.

        >>> best = index.translate("kucing", "id", k=3).translations[0]
        >>> best.word, best.doubtful
        ('cat', False)
        """
        (result,) = self.translate_many(
            [word],
            source,
            target,
            k=k,
            method=method,
            search=search,
            min_concreteness=min_concreteness,
            glosses=glosses,
            split=split,
            progress=progress,
        )
        if isinstance(result, UnknownWordError):
            raise result
        return result

    def translate_many(
        self,
        words: Iterable[str],
        source: str,
        target: str = "en",
        *,
        k: int = 10,
        method: AnyMethod | None = None,
        search: str | None = None,
        min_concreteness: float | None = None,
        glosses: bool | None = None,
        split: bool = False,
        progress: Progress = silent,
    ) -> Iterator[Lookup | UnknownWordError]:
        """As `translate`, in bulk and in order. An unknown word's error is yielded, not raised.

        Without a `search` it scans, or uses a GPU if there is one and the list is long enough.

        >>> cat, unknown = index.translate_many(["kucing", "kucin"], "id")
        >>> cat.translations[0].word, unknown.suggestions[0]
        ('cat', 'kucing')
        """
        words = [words] if isinstance(words, str) else words
        asked = source, target, k, method, search, min_concreteness, progress
        translator = self._translator(*asked, length_hint(words), glosses=glosses, split=split)
        if translator.search == Search.GPU:
            return translator.words(words, QUERIES_PER_DEVICE_SCAN)
        if translator.search == Search.SCAN:
            return overlapped(partial(translator.words, batch=WORDS_PER_BATCH), words)
        return translator.words(words)

    def translate_vectors(
        self,
        vectors: ArrayLike,
        source: str | None = None,
        target: str = "en",
        *,
        word: str = "",
        k: int = 10,
        method: AnyMethod | None = None,
        search: str = Search.AUTO,
        min_concreteness: float | None = None,
        glosses: bool | None = None,
        split: bool = False,
        progress: Progress = silent,
    ) -> Lookup:
        """As `translate`, for one word's pictures that are not in the index, and are not added.

        `vectors` has a row for each picture, as `embed` gives them. Name an indexed `source` if
        the pictures are like its own: its other words then help to rule out wrong translations.
        `word` is the spelling, for the methods that use it.

        >>> vectors = index.embed(["pictolex-samples/corpus/id/kucing/twemoji.webp"])
        >>> index.translate_vectors(vectors).translations[0].word
        'cat'
        """
        images = lookup.unit_images(vectors, self._manifest().dimension)
        asked = source, target, k, method, search, min_concreteness, progress
        translator = self._translator(*asked, glosses=glosses, split=split)
        return next(translator.lookups([SourceWord(word, [], images, None)]))

    def reverse(
        self,
        image: File | bytes,
        lang: str | None = None,
        *,
        k: int = 10,
        search: str = Search.SCAN,
        min_concreteness: float | None = None,
        progress: Progress = silent,
    ) -> ReverseLookup:
        """The `k` words, of one language or of each, that have a picture most like this one.

        A language with a list of words, as English always has, also gives glosses.

        >>> index.reverse("pictolex-samples/photos/cù.webp", "fr").words[0].word
        'chien'
        """
        check_limits(k, min_concreteness)
        reader, search = self._reader, choose(Search, search)
        if lang:
            codes = [reader.code(lang)]
            languages = list(filter(None, map(reader.pictured, codes)))
        else:
            languages, codes = reader.languages(), self._listed()
        is_unpictured = bool(lang and not languages)
        pictured = {each.code for each in languages}
        lists = [
            GLOSS.listed(reader, code, progress)
            for code in codes
            if is_unpictured
            or GLOSS.is_at_hand(reader, code)
            or (code not in pictured and GLOSS.is_ready(reader, code, code))
        ]
        searchers = [reader.searcher(each, min_concreteness) for each in languages]
        query, name = self.embed([image]), "" if isinstance(image, bytes) else os.fspath(image)
        glosses = reverse.from_lists(query, lists, k, min_concreteness)
        if is_unpictured:
            return ReverseLookup(name, glosses)
        return ReverseLookup(name, reverse.by_pictures(query, searchers, search, k), glosses)

    def targets(self) -> list[str]:
        """The languages to translate into: those with pictures, and those with a list of words."""
        pictured = {each.code for each in self._reader.languages()}
        listed = (code for code in self._listed() if GLOSS.is_ready(self._reader, code, code))
        return sorted(pictured.union(listed))

    def methods(self, source: str, target: str = "en") -> list[str]:
        """Those that are ready for this pair of languages."""
        return [each.name for each in self.method_choices(source, target)]

    def method_choices(self, source: str, target: str = "en") -> list[MethodChoice]:
        """As `methods`, with a label for each, and which of them is the default."""
        codes = self.language_code(source), self.language_code(target)
        default = method_for(None, self._reader, *codes)
        return [
            MethodChoice(each.name, each.label or each.name, each is default)
            for each in ready_methods(self._reader, *codes)
        ]

    def _listed(self) -> list[str]:
        """The languages that have words without pictures. One English always has."""
        own = set(listed_languages(self._documents))
        return sorted(own if any(map(is_english, own)) else own | {"en"})

    def _translator(
        self,
        source: str | None,
        target: str,
        k: int,
        method: AnyMethod | None,
        search: str | None,
        min_concreteness: float | None,
        progress: Progress = silent,
        words: int = 1,
        *,
        glosses: bool | None = None,
        split: bool = False,
    ) -> lookup.Translator:
        check_limits(k, min_concreteness)
        reader, rated_by = self._reader, self._manifest().concreteness
        foreign = None if source is None else reader.language(source)
        code = reader.code(target)
        chosen = method_for(method, reader, foreign.code if foreign else code, code)
        in_bulk = search is None or (search == Search.AUTO and words >= WORDS_PER_BATCH)
        search = Search.SCAN if search is None or in_bulk else choose(Search, search)

        likeness = likeness_in(reader, foreign) if split else None

        if isinstance(chosen, ListMethod):
            glosser = FromList(chosen, chosen.listed(reader, code, progress), k, min_concreteness)
            # A few words are quicker to fetch from a server than their whole language.
            if foreign and search in IN_BULK and not 0 < words < WORDS_PER_BATCH:
                foreign = reader.packed(foreign.code, progress)
            return lookup.Translator(foreign, glosser, rated_by, lambda: None, likeness)

        native = pictured_target(chosen, reader, code)
        search = bulk_search(foreign or native, native, words) if in_bulk else search
        if search in IN_BULK or chosen.needs_packs:
            foreign = foreign and reader.packed(foreign.code, progress)
            native = reader.packed(code, progress)

        @cache
        def fallback() -> Fallback | None:
            usual = glosses is None and GLOSS.is_at_hand(reader, code)
            if not (glosses or usual):
                return None
            return Fallback(GLOSS.listed(reader, code, progress), native, k, min_concreteness)

        if glosses:
            fallback()
        searcher = reader.searcher(native, min_concreteness)
        pair = Pair(reader, foreign or native, searcher, search, progress, sourceless=not foreign)
        return lookup.Translator(foreign, ByPictures(chosen, pair, k), rated_by, fallback, likeness)
