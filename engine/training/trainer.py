"""The verbs that train a method for a pair of languages, from their inputs to a stored model."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from engine.evaluation.protocol import Protocol
from engine.evaluation.task import Task, build_task, require_overlap
from engine.files.dictionary import Dictionary
from engine.methods.base import Pair
from engine.methods.calibrated.method import Calibrated
from engine.methods.combined import Combination, Combined
from engine.methods.reranked import Reranked
from engine.methods.signals import ImageSignal
from engine.results.reviews import Standing
from engine.results.training import Alignment, CombinationTraining, RerankTraining
from engine.training.aligned import train_aligned
from engine.training.combined import judge_combination
from engine.training.reranked import TextSource, train_reranker
from engine.training.seeds import Reviewed
from engine.training.vector_maps import Spaces
from index_config.documents import pair_model_name
from index_config.errors import InputError

READING = "Reading text scores"


def rerank_by_dictionary(
    pair: Pair, dictionary: Dictionary, files: Sequence[Path], encoding: str
) -> RerankTraining:
    task = _task(pair, dictionary)
    pair.progress(READING, 0, None)
    texts = TextSource(files, task, pair.source, pair.target, encoding)
    pair.progress(READING, 1, 1)
    model, result = train_reranker(pair, task, texts, _images(pair))
    _store(pair, Reranked.name, model.to_bytes())
    return result


def rerank_by_pictures(
    pair: Pair, standings: Iterable[Standing], files: Sequence[Path]
) -> Alignment:
    reviews = Reviewed.of(standings)
    accepted = [other for others in reviews.accepted.values() for other in others]
    pair.progress(READING, 0, None)
    spaces = Spaces.read(
        files,
        [*pair.source.catalogue.slots, *reviews.words],
        [*pair.target.catalogue.slots, *accepted],
        (pair.source.code, pair.target.code),
    )
    pair.progress(READING, 1, 1)
    if files[0].samefile(files[1]):
        raise InputError(
            f"{files[0]} is given for both languages, so each word would be aligned with itself. "
            "Give a file for each."
        )
    model, result = train_aligned(pair, spaces, _images(pair), reviews)
    # The model takes as much memory again while it is stored.
    del spaces
    _store(pair, Reranked.name, model.to_bytes())
    return result


def combine(
    pair: Pair, model: Combination, dictionary: Dictionary | None, learn: bool
) -> CombinationTraining:
    task = dictionary and _task(pair, dictionary)
    signals = model.signals(pair)
    result = CombinationTraining(tuple(model.weights), learnt=False)
    if task:
        model, result = judge_combination(model, learn, task, pair.source, signals, pair.progress)
    _store(pair, Combined.name, model.to_bytes())
    return result


def _images(pair: Pair) -> ImageSignal:
    return ImageSignal(Calibrated(), pair, pair.target.catalogue.words)


def _task(pair: Pair, dictionary: Dictionary) -> Task:
    arguments = dictionary, pair.source, pair.target, Protocol()
    require_overlap(*arguments, pair.reader.languages)
    return build_task(*arguments)


def _store(pair: Pair, method: str, data: bytes) -> None:
    pair.reader.backend.documents.write(pair_model_name(method, *pair.codes), data)
