"""Ranking a task's words by one method."""

from collections.abc import Iterator, Mapping

from engine.evaluation.metrics import CUTOFFS, rank_and_metrics
from engine.evaluation.protocol import Missing, Protocol, Ties
from engine.evaluation.results import WordResult
from engine.evaluation.task import Question, Task
from engine.kernels.threads import overlapped
from engine.methods.base import Ranker
from engine.options import Search
from engine.pack.language import Language, SourceWord
from engine.progress import Progress
from engine.search.shortlist import Shortlist

_WRONG = [0.0] * (1 + len(CUTOFFS))


def rank_words(
    task: Task,
    source: Language,
    ranker: Ranker,
    protocol: Protocol,
    tags: Mapping[str, str],
    progress: Progress,
) -> tuple[list[WordResult], Search]:
    """Each question's result, and the search that ran."""

    def ranked(questions: list[Question]) -> Iterator[tuple[WordResult, Search]]:
        posed = [source.asked(question.slots) for question in questions]
        shortlists = ranker.shortlists(posed, max(CUTOFFS))
        for question, asked, shortlist in zip(questions, posed, shortlists, strict=True):
            result = _result(question, asked, shortlist, protocol.ties, tags.get(question.word))
            yield result, shortlist.search

    results, search = [], protocol.search
    for result, search in overlapped(ranked, task.questions):  # noqa: B007
        results.append(result)
        progress(f"Ranking {source.code}", len(results), len(task.questions))

    if protocol.missing == Missing.WRONG:
        covered = {question.word for question in task.questions}
        results += [
            WordResult(
                word, tuple(gold), None, None, False, None, None, 0, None, tags.get(word), *_WRONG
            )
            for word, gold in task.translations.items()
            if word not in covered
        ]
    return results, search


def _result(
    question: Question, asked: SourceWord, shortlist: Shortlist, ties: Ties, tag: str | None
) -> WordResult:
    (slots, scores), words = shortlist.best(1), shortlist.words
    gold = shortlist.rescorer.gold_rank(question.gold)
    rank, metrics = None, _WRONG
    if gold:
        rank, metrics = rank_and_metrics(gold.better, gold.tied, gold.tied_gold, ties)
    return WordResult(
        asked.word,
        tuple(words[slot] for slot in question.gold.tolist()),
        words[gold.slot] if gold else None,
        rank,
        gold.estimated if gold else shortlist.search == Search.NEIGHBOURS,
        words[slots[0]] if len(slots) else None,
        float(scores[0]) if len(slots) else None,
        len(asked.images),
        asked.concreteness,
        tag,
        *metrics,
    )
