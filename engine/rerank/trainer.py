"""The two training verbs, from their inputs to a model in the index."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.evaluation.protocol import Protocol
from engine.evaluation.task import Task, build_task, require_overlap
from engine.files.dictionary import Dictionary
from engine.progress import Progress
from engine.rerank.models import Combination
from engine.rerank.rankers import Rankers
from engine.rerank.training import TextSource, train_reranker
from engine.rerank.weights import judge_combination
from engine.results import CombinationTraining, RerankTraining
from engine.search.options import Method
from engine.vocabulary import Vocabulary
from index_config.documents import Documents, pair_model_name


@dataclass(frozen=True)
class Trainer:
    rankers: Rankers
    documents: Documents
    source: Vocabulary
    target: Vocabulary
    progress: Progress

    def reranker(
        self, dictionary: Dictionary, text_files: Sequence[Path], encoding: str
    ) -> RerankTraining:
        task, sides = self._task(dictionary), (self.source, self.target)
        self.progress("Reading text scores", 0, None)
        texts = TextSource(text_files, task, *sides, encoding)
        self.progress("Reading text scores", 1, 1)
        words = self.target.pack.words
        images = self.rankers.image_signal(Method.CALIBRATED, *sides, words, self.progress)
        model, result = train_reranker(task, *sides, texts, images, self.progress)
        self._store(Method.RERANKED, model.to_bytes())
        return result

    def combination(
        self, model: Combination, dictionary: Dictionary | None, learn: bool
    ) -> CombinationTraining:
        task = dictionary and self._task(dictionary)
        signals = self.rankers.combined_signals(model, self.source, self.target, self.progress)
        result = CombinationTraining(tuple(model.weights), False, ())
        if task:
            model, result = judge_combination(
                model, learn, task, self.source, signals, self.progress
            )
        self._store(Method.COMBINED, model.to_bytes())
        return result

    def _task(self, dictionary: Dictionary) -> Task:
        arguments = dictionary, self.source, self.target, Protocol()
        require_overlap(*arguments, self.rankers.snapshots.languages)
        return build_task(*arguments)

    def _store(self, method: Method, data: bytes) -> None:
        name = pair_model_name(method, self.source.language, self.target.language)
        self.documents.write(name, data)
