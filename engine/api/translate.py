"""The verbs that translate words and pictures."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from operator import length_hint

from numpy.typing import ArrayLike

from engine.api.core import Core
from engine.kernels.threads import overlapped
from engine.lookup import translate as lookup
from engine.methods.base import Pair
from engine.methods.registry import AnyMethod, method_for, named_methods
from engine.options import Search, check_limits, choose
from engine.pack.language import SourceWord
from engine.progress import Progress, silent
from engine.results.lookups import Lookup, MethodChoice, ReverseLookup
from engine.search.searcher import QUERIES_PER_DEVICE_SCAN, bulk_search
from index_config.errors import UnknownWordError
from index_config.layout import File

IN_BULK, WORDS_PER_BATCH = (Search.SCAN, Search.GPU), 32


class Translate(Core):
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
    ) -> Lookup:
        """The `k` words of `target` whose pictures best match those of `word`.

        Without a `method`, the pair of languages gets its default: see `method_choices`.
        """
        (result,) = self.translate_many(
            [word],
            source,
            target,
            k=k,
            method=method,
            search=search,
            min_concreteness=min_concreteness,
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
        progress: Progress = silent,
    ) -> Iterator[Lookup | UnknownWordError]:
        """As `translate`, in bulk and in order. An unknown word's error is yielded, not raised.

        Without a `search` it scans, or uses a GPU if there is one and the list is long enough.
        """
        words = [words] if isinstance(words, str) else words
        translator = self._translator(
            source, target, k, method, search, min_concreteness, progress, length_hint(words)
        )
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
    ) -> Lookup:
        """As `translate`, for one word's pictures that are not in the index, and are not added.

        `vectors` has a row for each picture, as `embed` gives them. Name an indexed `source` if
        the pictures are like its own: its other words then help to rule out wrong translations.
        `word` is the spelling, for the methods that use it.
        """
        images = lookup.unit_images(vectors, self._reader.language(target).catalogue.dimension)
        translator = self._translator(source, target, k, method, search, min_concreteness)
        return next(translator.lookups([SourceWord(word, [], images, None)]))

    def reverse(
        self,
        image: File | bytes,
        lang: str | None = None,
        *,
        k: int = 10,
        search: str = Search.SCAN,
        min_concreteness: float | None = None,
    ) -> ReverseLookup:
        """The `k` words, of one language or of each, that have a picture most like this one."""
        check_limits(k, min_concreteness)
        languages = [self._reader.language(lang)] if lang else self._reader.languages()
        searchers = [self._reader.searcher(each, min_concreteness) for each in languages]
        search = choose(Search, search)
        words = lookup.reverse(self.embed([image]), searchers, search, k)
        return ReverseLookup("" if isinstance(image, bytes) else os.fspath(image), words)

    def methods(self, source: str, target: str = "en") -> list[str]:
        """Those that are ready for this pair of languages."""
        return [each.name for each in self.method_choices(source, target)]

    def method_choices(self, source: str, target: str = "en") -> list[MethodChoice]:
        """As `methods`, with a label for each, and which of them is the default."""
        codes = self.language_code(source), self.language_code(target)
        default = method_for(None, self._reader, *codes)
        return [
            MethodChoice(each.name, each.label or each.name, each is default)
            for each in named_methods()
            if each.is_ready(self._reader, *codes)
        ]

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
    ) -> lookup.Translator:
        check_limits(k, min_concreteness)
        reader, sourceless = self._reader, source is None
        foreign, native = map(reader.language, (target if source is None else source, target))
        chosen = method_for(method, reader, foreign.code, native.code)
        if search is None or (search == Search.AUTO and words >= WORDS_PER_BATCH):
            search = bulk_search(foreign, native, words)
        search = choose(Search, search)
        if search in IN_BULK or chosen.needs_packs:
            foreign, native = (reader.packed(each.code, progress) for each in (foreign, native))
        searcher = reader.searcher(native, min_concreteness)
        pair = Pair(reader, foreign, searcher, search, progress, sourceless=sourceless)
        return lookup.Translator(chosen, pair, k, self._manifest().concreteness)
