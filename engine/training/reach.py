"""The reranker's accuracy among all that it can offer, on words with pictures and without."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import Doubles, Ints
from engine.evaluation.protocol import Protocol
from engine.evaluation.task import Task, build_task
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
    questions = list(_questions(pair, blend, task))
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


def _questions(pair: Pair, blend: Blend, task: Task) -> Iterator[_Question]:
    source, first = pair.source, len(pair.target.catalogue.words)
    unpictured = {folded(word): at for at, word in enumerate(blend.words[first:], first)}
    pictured = {each.word: each for each in task.questions}
    for word, others in task.translations.items():
        gold = np.array([unpictured[other] for other in others if other in unpictured], np.int64)
        if both := pictured.get(word):
            yield _Question(source.asked(both.slots), np.append(both.gold, gold), Pictured.BOTH)
        elif slots := source.matching(word):
            if len(gold):
                yield _Question(source.asked(slots), gold, Pictured.WORD)
        elif blend.knows(word):
            indexed = [slot for other in others for slot in pair.target.matching(other)]
            if len(gold := np.array([*gold, *indexed], np.int64)):
                yield _Question(SourceWord(word, [], source.images([]), None), gold, Pictured.NONE)
