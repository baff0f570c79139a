"""The verbs that learn a model and store it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from engine.api.core import Core
from engine.concreteness.trained import Features
from engine.files.dictionary import Dictionary, as_dictionary
from engine.files.rows import DEFAULT_ENCODING
from engine.methods.base import Pair
from engine.methods.combined import Combination
from engine.options import choose
from engine.progress import Progress, silent
from engine.results.training import CombinationTraining, ConcretenessTraining, RerankTraining
from index_config.errors import InputError
from index_config.layout import File

if TYPE_CHECKING:
    from engine.training.trainer import Trainer


class Train(Core):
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

    def train_reranker(
        self,
        dictionary: File | Dictionary,
        source: str,
        target: str = "en",
        *,
        source_vectors: File | None = None,
        target_vectors: File | None = None,
        scores: File | None = None,
        encoding: str = DEFAULT_ENCODING,
        progress: Progress = silent,
    ) -> RerankTraining:
        """Train the `reranked` method, on both languages' word vectors or on a table of scores."""
        files = [Path(file) for file in (source_vectors, target_vectors, scores) if file]
        if len(files) != (1 if scores else 2):
            raise InputError("Give `source_vectors` and `target_vectors`, or else `scores`.")
        trainer = self._trainer(source, target, progress)
        return trainer.reranker(as_dictionary(dictionary, trainer.pair.codes), files, encoding)

    def combine(
        self,
        source: str,
        target: str = "en",
        *,
        dictionary: File | Dictionary | None = None,
        weights: Sequence[float] | None = None,
        indexes: Sequence[File] = (),
        image_method: str = "calibrated",
        progress: Progress = silent,
    ) -> CombinationTraining:
        """Set the `combined` method's weights: for images, edit distance and each of `indexes`.

        Without `weights`, they are learnt from `dictionary`.
        """
        if weights is None and dictionary is None:
            raise InputError("Give `weights`, or a dictionary to learn them from.")
        places = [Core(each).place for each in indexes]
        given = [1.0] * (2 + len(places)) if weights is None else list(weights)
        model = Combination(given, places, str(image_method))
        trainer = self._trainer(source, target, progress)
        gold = None if dictionary is None else as_dictionary(dictionary, trainer.pair.codes)
        return trainer.combination(model, gold, learn=weights is None)

    def _trainer(self, source: str, target: str, progress: Progress) -> Trainer:
        from engine.training.trainer import Trainer

        foreign, native = map(self._reader.packed, (source, target))
        return Trainer(
            Pair(self._reader, foreign, self._reader.searcher(native), progress=progress)
        )
