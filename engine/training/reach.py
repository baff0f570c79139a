"""The reranker's accuracy among all that it can offer, on words with pictures and without."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Doubles, Ints
from engine.evaluation.protocol import Protocol
from engine.evaluation.task import build_task
from engine.files.dictionary import Dictionary
from engine.methods.base import Pair
from engine.methods.fusion import Blend
from engine.methods.reranked import Reranked
from engine.pack.language import SourceWord
from engine.results.training import Pictured, RerankAccuracy
from engine.training.accuracy import judged, top_accuracy
from index_config.errors import InputError
from index_config.words import folded


@dataclass(frozen=True)
class _Question:
    asked: SourceWord
    gold: Ints
    kind: Pictured


def measure_reranker(pair: Pair, dictionary: Dictionary) -> RerankAccuracy:
    method = Reranked()
    trained = set(method.trained_words(pair.reader, *pair.codes))
    task = build_task(dictionary, pair.source, pair.target, Protocol(), trained)
    blend = method.ranker(pair)
    questions = list(_questions(pair, blend, task.translations))
    if not questions:
        raise InputError(
            f"No word is left to evaluate. The model learnt from {task.trained_words:,} of the "
            f"dictionary's words, and of the other {len(task.translations):,} it lacks the word or "
            "every translation. If the columns are the other way round, try `swap`."
        )
    results: dict[Pictured, list[Doubles]] = defaultdict(list)
    shortlists = blend.shortlists((each.asked for each in questions), 10)
    for done, (question, shortlist) in enumerate(zip(questions, shortlists, strict=True), 1):
        results[question.kind].append(judged(shortlist.rescorer, question.gold))
        pair.progress(f"Ranking {pair.source.code}", done, len(questions))
    return RerankAccuracy(
        *pair.codes,
        candidates=len(blend.candidates),
        by_pictures={kind.value: top_accuracy(results[kind]) for kind in Pictured if results[kind]},
        trained_words=task.trained_words,
        unknown_words=len(task.translations) - len(questions),
    )


def _questions(
    pair: Pair, blend: Blend, translations: Mapping[str, Sequence[str]]
) -> Iterator[_Question]:
    offered, source = defaultdict(list), pair.source
    for position in blend.candidates.tolist():
        offered[folded(blend.words[position])].append(position)
    for word, others in translations.items():
        gold = np.array([at for other in others for at in offered.get(other, ())], np.int64)
        if not len(gold):
            continue
        if slots := source.by_folded.get(word):
            pictured = any(other in pair.target.by_folded for other in others)
            yield _Question(source.asked(slots), gold, Pictured.BOTH if pictured else Pictured.WORD)
        elif blend.knows(word):
            yield _Question(SourceWord(word, [], source.images([]), None), gold, Pictured.NONE)
