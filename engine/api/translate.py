"""The verbs that translate words and pictures."""

from collections.abc import Iterable, Iterator
from functools import partial

from engine.api.core import Core
from engine.kernels.threads import overlapped
from engine.lookup import translate as lookup
from engine.methods.base import Pair
from engine.methods.registry import AnyMethod, method_for, named_methods
from engine.options import Search, check_limits, choose
from engine.progress import Progress, silent
from engine.results.lookups import Lookup, MethodChoice, ReverseLookup
from index_config.errors import UnknownWordError
from index_config.layout import File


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
        search: str = Search.SCAN,
        min_concreteness: float | None = None,
        progress: Progress = silent,
    ) -> Iterator[Lookup | UnknownWordError]:
        """As `translate`, in bulk and in order. An unknown word's error is yielded, not raised."""
        check_limits(k, min_concreteness)
        words = [words] if isinstance(words, str) else words
        foreign, native = map(self._reader.language, (source, target))
        chosen = method_for(method, self._reader, foreign.code, native.code)
        search = choose(Search, search)
        in_bulk = search in (Search.SCAN, Search.GPU)
        if in_bulk or chosen.needs_packs:
            foreign, native = (self._reader.packed(x.code, progress) for x in (foreign, native))
        searcher = self._reader.searcher(native, min_concreteness)
        ranker = chosen.ranker(Pair(self._reader, foreign, searcher, search, progress))
        rated_by = self._manifest().concreteness

        def translated(some: Iterable[str]) -> Iterator[Lookup | UnknownWordError]:
            return lookup.translate(some, foreign, native, ranker, chosen, k, rated_by)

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
        languages = [self._reader.language(lang)] if lang else self._reader.languages()
        searchers = [self._reader.searcher(each, min_concreteness) for each in languages]
        model = self._manifest().model
        embedder, is_loaded = partial(self._embedder, model), model in self._embedders
        return lookup.reverse(
            image, self._pictures, embedder, is_loaded, searchers, choose(Search, search), k
        )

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
