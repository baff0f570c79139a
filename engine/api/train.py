"""The verbs that learn a model and store it."""

from collections.abc import Sequence
from pathlib import Path
from typing import overload

from engine.api.core import Core
from engine.api.review import Reviews
from engine.concreteness.trained import Features
from engine.files.dictionary import DictionaryLike, as_dictionary
from engine.files.rows import DEFAULT_ENCODING
from engine.methods.base import Pair
from engine.methods.combined import Combination
from engine.options import choose
from engine.progress import Progress, silent
from engine.results.training import (
    Alignment,
    CombinationTraining,
    ConcretenessTraining,
    RerankAccuracy,
    RerankTraining,
)
from index_config.errors import InputError
from index_config.layout import File


class Train(Reviews):
    def train_concreteness(
        self,
        ratings: File,
        lang: str = "en",
        *,
        word_vectors: File | None = None,
        features: str = Features.IMAGES,
        encoding: str = DEFAULT_ENCODING,
        progress: Progress = silent,
    ) -> ConcretenessTraining:
        """Learn concreteness from human ratings of `lang`, and rate every language with it."""
        from engine.training.concreteness import train_concreteness

        files = Path(ratings), Path(word_vectors) if word_vectors else None
        with self._changing(progress) as writer:
            rated = self._reader.packed(lang)
            return train_concreteness(writer, rated, *files, choose(Features, features), encoding)

    @overload
    def train_reranker(
        self,
        dictionary: DictionaryLike,
        source: str,
        target: str = ...,
        *,
        source_vectors: File | None = ...,
        target_vectors: File | None = ...,
        scores: File | None = ...,
        encoding: str = ...,
        progress: Progress = ...,
    ) -> RerankTraining: ...

    @overload
    def train_reranker(
        self,
        dictionary: None = ...,
        source: str = ...,
        target: str = ...,
        *,
        source_vectors: File | None = ...,
        target_vectors: File | None = ...,
        scores: File | None = ...,
        encoding: str = ...,
        progress: Progress = ...,
    ) -> Alignment: ...

    def train_reranker(
        self,
        dictionary: DictionaryLike | None = None,
        source: str = "",
        target: str = "en",
        *,
        source_vectors: File | None = None,
        target_vectors: File | None = None,
        scores: File | None = None,
        encoding: str = DEFAULT_ENCODING,
        progress: Progress = silent,
    ) -> RerankTraining | Alignment:
        """Train the `reranked` method, on both languages' word vectors or on a table of scores.

        Without a `dictionary`, the vectors are aligned from the pictures and any accepted reviews.
        """
        from engine.training.trainer import rerank_by_dictionary, rerank_by_pictures

        if not source:
            raise InputError("Give `source`, the language to translate from.")
        files = [Path(file) for file in (source_vectors, target_vectors, scores) if file]
        if len(files) != (1 if scores else 2):
            raise InputError("Give `source_vectors` and `target_vectors`, or else `scores`.")
        pair = self._whole_pair(source, target, progress)
        if dictionary is not None:
            gold = as_dictionary(dictionary, pair.codes)
            return rerank_by_dictionary(pair, gold, files, encoding)
        if scores:
            raise InputError(
                "Training on `scores` needs a dictionary. Without one, give `source_vectors` and "
                "`target_vectors`."
            )
        return rerank_by_pictures(pair, self._standings(*pair.codes).values(), files)

    def eval_reranker(
        self,
        dictionary: DictionaryLike,
        source: str,
        target: str = "en",
        *,
        progress: Progress = silent,
    ) -> RerankAccuracy:
        """As `eval` of `reranked`, but words and candidates that have no pictures count too."""
        from engine.training.reach import measure_reranker

        pair = self._whole_pair(source, target, progress)
        return measure_reranker(pair, as_dictionary(dictionary, pair.codes))

    def combine(
        self,
        source: str,
        target: str = "en",
        *,
        dictionary: DictionaryLike | None = None,
        weights: Sequence[float] | None = None,
        indexes: Sequence[File] = (),
        image_method: str = "calibrated",
        progress: Progress = silent,
    ) -> CombinationTraining:
        """Set the `combined` method's weights: for images, edit distance and each of `indexes`.

        Without `weights`, they are learnt from `dictionary`.
        """
        from engine.training.trainer import combine

        if weights is None and dictionary is None:
            raise InputError("Give `weights`, or a dictionary to learn them from.")
        places = [Core(each).place for each in indexes]
        given = [1.0] * (2 + len(places)) if weights is None else list(weights)
        model = Combination(given, places, str(image_method))
        pair = self._whole_pair(source, target, progress)
        gold = None if dictionary is None else as_dictionary(dictionary, pair.codes)
        return combine(pair, model, gold, learn=weights is None)

    def _whole_pair(self, source: str, target: str, progress: Progress) -> Pair:
        foreign, native = map(self._reader.packed, (source, target))
        return Pair(self._reader, foreign, self._reader.searcher(native), progress=progress)
