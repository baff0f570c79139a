"""The two training verbs, from their inputs to a model in the index."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.evaluation.protocol import Protocol
from engine.evaluation.task import Task, build_task, require_overlap
from engine.files.dictionary import Dictionary
from engine.methods.base import Pair
from engine.methods.calibrated.method import Calibrated
from engine.methods.combined import Combination, Combined
from engine.methods.reranked import Reranked
from engine.methods.signals import ImageSignal
from engine.results.training import CombinationTraining, RerankTraining
from engine.training.combined import judge_combination
from engine.training.reranked import TextSource, train_reranker
from index_config.documents import pair_model_name


@dataclass(frozen=True)
class Trainer:
    pair: Pair

    def reranker(
        self, dictionary: Dictionary, text_files: Sequence[Path], encoding: str
    ) -> RerankTraining:
        task, sides = self._task(dictionary), (self.pair.source, self.pair.target)
        self.pair.progress("Reading text scores", 0, None)
        texts = TextSource(text_files, task, *sides, encoding)
        self.pair.progress("Reading text scores", 1, 1)
        words = self.pair.target.catalogue.words
        images = ImageSignal(Calibrated(), self.pair, words)
        model, result = train_reranker(task, *sides, texts, images, self.pair.progress)
        self._store(Reranked.name, model.to_bytes())
        return result

    def combination(
        self, model: Combination, dictionary: Dictionary | None, learn: bool
    ) -> CombinationTraining:
        task = dictionary and self._task(dictionary)
        signals = model.signals(self.pair)
        result = CombinationTraining(tuple(model.weights), learnt=False)
        if task:
            model, result = judge_combination(
                model, learn, task, self.pair.source, signals, self.pair.progress
            )
        self._store(Combined.name, model.to_bytes())
        return result

    def _task(self, dictionary: Dictionary) -> Task:
        arguments = dictionary, self.pair.source, self.pair.target, Protocol()
        require_overlap(*arguments, self.pair.reader.languages)
        return build_task(*arguments)

    def _store(self, method: str, data: bytes) -> None:
        name = pair_model_name(method, *self.pair.codes)
        self.pair.reader.backend.documents.write(name, data)
