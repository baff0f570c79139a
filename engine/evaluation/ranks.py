"""Ranking a task's words by one method."""

from collections.abc import Mapping
from dataclasses import replace

from engine.evaluation.metrics import CUTOFFS, rank_and_metrics
from engine.evaluation.protocol import Missing, Protocol
from engine.evaluation.results import WordResult
from engine.evaluation.task import Task
from engine.progress import Progress
from engine.search.options import Search
from engine.search.ranking import in_order
from engine.search.scoring import Scoring
from engine.search.searcher import Searcher
from engine.vocabulary import Vocabulary

_WRONG = [0.0] * (1 + len(CUTOFFS))


def rank_words(
    task: Task,
    source: Vocabulary,
    searcher: Searcher,
    scoring: Scoring,
    protocol: Protocol,
    tags: Mapping[str, str],
    progress: Progress,
) -> tuple[list[WordResult], Search]:
    """Each question's result, and the search that ran."""
    searcher, words = replace(searcher, candidates=task.candidates), searcher.pack.words
    queries = (scoring(source.images(question.slots)) for question in task.questions)
    proposals = searcher.proposals(queries, protocol.search, max(CUTOFFS))
    if protocol.exact:
        proposals = map(searcher.exhaustive, queries)

    results, search = [], protocol.search
    for question, proposal in zip(task.questions, proposals, strict=True):
        slots, scores = in_order(proposal, 1)
        standing = proposal.rescorer.standing(question.gold)
        rank, metrics = None, _WRONG
        if standing:
            rank, metrics = rank_and_metrics(
                standing.better, standing.tied, standing.tied_gold, protocol.ties
            )
        results.append(
            WordResult(
                source.pack.words[question.slots[0]],
                tuple(words[slot] for slot in question.gold.tolist()),
                words[standing.slot] if standing else None,
                rank,
                standing.estimated if standing else True,
                words[slots[0]],
                float(scores[0]),
                len(proposal.query.images),
                source.concreteness(question.slots),
                tags.get(question.word),
                *metrics,
            )
        )
        search = proposal.search
        progress(f"Ranking {source.language}", len(results), len(task.questions))

    if protocol.missing == Missing.WRONG:
        asked = {question.word for question in task.questions}
        results += [
            WordResult(
                word, tuple(gold), None, None, False, None, None, 0, None, tags.get(word), *_WRONG
            )
            for word, gold in task.translations.items()
            if word not in asked
        ]
    return results, search
