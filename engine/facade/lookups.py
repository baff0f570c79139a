"""The verbs that translate words and pictures."""

from collections.abc import Iterable, Iterator
from functools import partial

from engine import lookup
from engine.facade.core import Core, File
from engine.kernels.threads import overlapped
from engine.progress import Progress, silent
from engine.results import (
    Lookup,
    ReverseLookup,
)
from engine.search.options import IMAGE_METHODS, Method, Search, check_limits, choose
from index_config.errors import UnknownWordError


class Lookups(Core):
    def translate(
        self,
        word: str,
        source: str,
        target: str = "en",
        *,
        k: int = 10,
        method: str = Method.CALIBRATED,
        search: str = Search.AUTO,
        min_concreteness: float | None = None,
    ) -> Lookup:
        """The `k` words of `target` whose pictures best match those of `word`."""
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
        method: str = Method.CALIBRATED,
        search: str = Search.SCAN,
        min_concreteness: float | None = None,
        progress: Progress = silent,
    ) -> Iterator[Lookup | UnknownWordError]:
        """As `translate`, in bulk and in order. An unknown word's error is yielded, not raised."""
        check_limits(k, min_concreteness)
        method, search = choose(Method, method), choose(Search, search)
        language, in_bulk = self._snapshots.language, search in (Search.SCAN, Search.GPU)
        if in_bulk or method not in IMAGE_METHODS:
            language = partial(self._snapshots.packed, progress=progress)
        foreign, native = language(source), language(target)
        searcher = self._snapshots.searcher(native, min_concreteness)
        ranker = self._rankers.ranker(method, foreign, searcher, search, progress)
        rated_by = self._manifest().concreteness

        def translated(some: Iterable[str]) -> Iterator[Lookup | UnknownWordError]:
            return lookup.translate(some, foreign, native, ranker, method, k, rated_by)

        return overlapped(translated, words) if in_bulk else translated(words)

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
        languages = [self._snapshots.language(lang)] if lang else self._snapshots.languages()
        searchers = [self._snapshots.searcher(each, min_concreteness) for each in languages]
        model = self._manifest().model
        embedder, is_loaded = partial(self._embedder, model), model in self._embedders
        return lookup.reverse(
            image, self._pictures, embedder, is_loaded, searchers, choose(Search, search), k
        )

    def methods(self, source: str, target: str = "en") -> list[str]:
        """Those that are ready for this pair of languages."""
        return list(map(str, self._rankers.available(*map(self.language_code, (source, target)))))
