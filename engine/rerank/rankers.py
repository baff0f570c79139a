"""From a method's name to its ranker."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np

from engine.progress import Progress
from engine.rerank.blend import Blend, Mix
from engine.rerank.models import Combination, Reranker
from engine.rerank.signals import ImageSignal, Signal, SpellingSignal, TextSignal
from engine.search.options import IMAGE_METHODS, Method, Search
from engine.search.ranker import ImageRanker, Ranker
from engine.search.searcher import Searcher
from engine.snapshots import Snapshots
from engine.vocabulary import Vocabulary
from index_config.documents import Documents, pair_model_name
from index_config.errors import InputError
from index_config.words import folded

_SPELLING_ALONE = Mix(lambda rows: rows[:, 0], temperature=0.05)
_Key = tuple[Method, str, str]


class Rankers:
    """Models and signals are kept until what they were made from changes."""

    def __init__(
        self, snapshots: Snapshots, documents: Documents, open_other: Callable[[str], Snapshots]
    ) -> None:
        self.snapshots, self._documents, self._open_other = snapshots, documents, open_other
        self._others: dict[str, Snapshots] = {}
        self._models: dict[_Key, tuple[str, Combination | Reranker]] = {}
        self._blends: dict[_Key, tuple[object, Blend]] = {}

    def ranker(
        self,
        method: Method,
        source: Vocabulary,
        searcher: Searcher,
        search: Search,
        progress: Progress,
        indexed_only: bool = False,
    ) -> Ranker:
        if method in IMAGE_METHODS:
            scoring = self.snapshots.scoring(method, source, searcher, progress)
            return ImageRanker(searcher, scoring, search)
        target, candidates = searcher.target, searcher.candidates
        key = method, source.language, target.language
        model = self._model(key)
        sides = [source, target]
        for place in model.indexes if isinstance(model, Combination) else ():
            sides += map(self._other(place).packed, key[1:])
        basis = model, [side.pack.stamp for side in sides]
        if (held := self._blends.get(key)) is None or held[0] != basis:
            held = self._blends[key] = basis, self._blend(model, source, target, progress)
        blend = held[1]
        if not indexed_only and not searcher.min_concreteness:
            unindexed = np.arange(len(target.pack.words), len(blend.words))
            candidates = np.concatenate([candidates, unindexed])
        return replace(blend, candidates=candidates, exhaustive=searcher.exhaustive)

    def trained_words(self, method: Method, source: str, target: str) -> Collection[str]:
        model = self._model((method, source, target))
        return model.trained_words if model else ()

    def available(self, source: str, target: str) -> list[Method]:
        trained = self._documents.version(pair_model_name(Method.RERANKED, source, target))
        return [method for method in Method if trained or method != Method.RERANKED]

    def image_signal(
        self,
        method: Method,
        source: Vocabulary,
        target: Vocabulary,
        words: Sequence[str],
        progress: Progress,
        place: str | None = None,
    ) -> Signal:
        """From these languages, or from the same ones of the index at `place`."""
        snapshots = self._other(place) if place else self.snapshots
        if place:
            source, target = map(snapshots.packed, (source.language, target.language))
        searcher = snapshots.searcher(target)
        scoring = snapshots.scoring(method, source, searcher, progress)
        return ImageSignal(source, searcher, scoring, words, main=not place)

    def combined_signals(
        self, model: Combination, source: Vocabulary, target: Vocabulary, progress: Progress
    ) -> list[Signal]:
        own, *others = (
            self.image_signal(
                Method(model.image_method), source, target, target.pack.words, progress, place
            )
            for place in (None, *model.indexes)
        )
        return [own, SpellingSignal(target), *others]

    def close(self) -> None:
        while self._others:
            self._others.popitem()[1].close()
        self._models.clear()
        self._blends.clear()

    def _blend(
        self,
        model: Combination | Reranker | None,
        source: Vocabulary,
        target: Vocabulary,
        progress: Progress,
    ) -> Blend:
        words, candidates = target.pack.words, target.pack.candidates()
        if model is None:
            signals: list[Signal] = [SpellingSignal(target, raw=True)]
            return Blend(words, signals, lambda asked, present: _SPELLING_ALONE, (), candidates)
        if isinstance(model, Combination):
            signals = self.combined_signals(model, source, target, progress)
            return Blend(words, signals, model, (), candidates)
        words = words + [
            word for word in model.text.targets if folded(word) not in target.by_folded
        ]
        images = self.image_signal(Method.CALIBRATED, source, target, words, progress)
        signals = [TextSignal(model.text, words), images]
        return Blend(words, signals, model, model.text.sources, candidates)

    def _model(self, key: _Key) -> Combination | Reranker | None:
        method, source, target = key
        if method not in (Method.COMBINED, Method.RERANKED):
            return None
        version = self._documents.version(pair_model_name(*key))
        if version is None and method == Method.COMBINED:
            return Combination()
        if version is None:
            raise InputError(
                f"There is no reranker from {source} to {target}. Make one with "
                "`engine rerank train`."
            )
        if (held := self._models.get(key)) is None or held[0] != version:
            kind = Combination if method == Method.COMBINED else Reranker
            data = self._documents.read(pair_model_name(*key)) or b""
            held = self._models[key] = version, kind.from_bytes(data)
        return held[1]

    def _other(self, place: str) -> Snapshots:
        if place not in self._others:
            self._others[place] = self._open_other(place)
        return self._others[place]
