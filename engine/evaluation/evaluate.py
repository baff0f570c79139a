"""Running a task."""

from dataclasses import dataclass, replace

import numpy as np

from engine.evaluation.metrics import CUTOFFS, expected_metrics
from engine.evaluation.task import build_task
from engine.files.dictionary import Dictionary, SkippedRow
from engine.progress import Progress
from engine.search.options import Candidates, Method, Search
from engine.search.searcher import Searcher
from engine.vocabulary import Vocabulary


@dataclass(frozen=True)
class Protocol:
    source: str
    target: str
    search: str
    candidates: str
    candidate_count: int
    matching: str = "NFC, trimmed and case-folded"
    alike_pairs: str = "dropped"
    gold: str = "best-ranked translation"
    ties: str = "expectation under a random order"


@dataclass(frozen=True)
class Evaluation:
    """Accuracy is over the `evaluated` words: those of the dictionary's `words` that have images
    and an indexed translation. They form `gold_pairs`, of which some share an identical image."""

    method: str
    words: int
    evaluated: int
    coverage: float
    mrr: float
    top1: float
    top5: float
    top10: float
    top20: float
    gold_pairs: int
    shared_image_pairs: int
    alike_pairs: int
    skipped_rows: tuple[SkippedRow, ...]
    protocol: Protocol


def evaluate(
    dictionary: Dictionary,
    source: Vocabulary,
    target: Vocabulary,
    searcher: Searcher,
    method: Method,
    search: Search,
    candidates: Candidates,
    progress: Progress,
) -> Evaluation:
    task = build_task(dictionary, source, target, candidates)
    queries = (source.images(question.slots) for question in task.questions)
    proposals = replace(searcher, candidates=task.candidates).proposals(
        queries, search, max(CUTOFFS)
    )
    metrics = np.zeros((len(task.questions), 1 + len(CUTOFFS)))
    for done, (question, proposal) in enumerate(zip(task.questions, proposals, strict=True)):
        if standing := proposal.rescorer.standing(question.gold):
            metrics[done] = expected_metrics(*standing)
        search = proposal.search
        progress("Ranking", done + 1, len(task.questions))
    mrr, top1, top5, top10, top20 = metrics.mean(axis=0).tolist()
    return Evaluation(
        method=method.value,
        words=task.words,
        evaluated=len(task.questions),
        coverage=len(task.questions) / task.words,
        mrr=mrr,
        top1=top1,
        top5=top5,
        top10=top10,
        top20=top20,
        gold_pairs=task.gold_pairs,
        shared_image_pairs=task.shared_image_pairs,
        alike_pairs=task.alike_pairs,
        skipped_rows=dictionary.skipped,
        protocol=Protocol(
            source.language, target.language, search.value, candidates.value, len(task.candidates)
        ),
    )
