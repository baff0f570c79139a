"""Ranking a task's words by one method."""

from collections.abc import Iterator, Mapping

from engine.evaluation.metrics import CUTOFFS, rank_and_metrics
from engine.evaluation.protocol import Missing, Protocol, Ties
from engine.evaluation.results import WordResult
from engine.evaluation.task import Question, Task
from engine.kernels.threads import overlapped
from engine.progress import Progress
from engine.search.options import Search
from engine.search.ranker import Contest, Ranker
from engine.search.ranking import in_order
from engine.vocabulary import Asked, Vocabulary

_WRONG = [0.0] * (1 + len(CUTOFFS))


def rank_words(
    task: Task,
    source: Vocabulary,
    ranker: Ranker,
    protocol: Protocol,
    tags: Mapping[str, str],
    progress: Progress,
) -> tuple[list[WordResult], Search]:
    """Each question's result, and the search that ran."""

    def ranked(questions: list[Question]) -> Iterator[tuple[WordResult, Search]]:
        posed = [source.asked(question.slots) for question in questions]
        contests = ranker.contests(posed, max(CUTOFFS))
        for question, asked, contest in zip(questions, posed, contests, strict=True):
            result = _result(question, asked, contest, protocol.ties, tags.get(question.word))
            yield result, contest.search

    results, search = [], protocol.search
    for result, search in overlapped(ranked, task.questions):  # noqa: B007
        results.append(result)
        progress(f"Ranking {source.language}", len(results), len(task.questions))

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
    question: Question, asked: Asked, contest: Contest, ties: Ties, tag: str | None
) -> WordResult:
    (slots, scores), words = in_order(contest, 1), contest.query.words
    standing = contest.rescorer.standing(question.gold)
    rank, metrics = None, _WRONG
    if standing:
        rank, metrics = rank_and_metrics(standing.better, standing.tied, standing.tied_gold, ties)
    return WordResult(
        asked.word,
        tuple(words[slot] for slot in question.gold.tolist()),
        words[standing.slot] if standing else None,
        rank,
        standing.estimated if standing else True,
        words[slots[0]],
        float(scores[0]),
        len(asked.images),
        asked.concreteness,
        tag,
        *metrics,
    )
