"""Translation accuracy on real pictures, and how well confidence orders a lexicon."""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.real_data import KEYWORD_LANGUAGES, RealData
from engine import Index
from engine.evaluation.results import Accuracy, Report

METHODS = ("calibrated", "avgmax", "maxmax")
PHOTO_TASKS = ((0.6, 0), (0.35, 0), (0.35, 1))
CONFIDENCE_BANDS = (0, 0.3, 0.5, 0.7, 0.9, 1.01)


def judged_entries(index: Index, report: Report) -> Iterator[tuple[float, bool]]:
    """The confidence of each evaluated word's first translation, and whether it is gold."""
    for evaluation in report.evaluations:
        gold = {each.word: each.gold for each in evaluation.word_results}
        for lookup in index.translate_many(gold, evaluation.source, k=1):
            (first,) = lookup.translations
            yield first.confidence, first.word in gold[lookup.word]


def print_row(task: str, results: dict[str, list[Accuracy]]) -> None:
    cells = [
        " / ".join(
            f"{np.mean([getattr(each, name) for each in results[method]]):.3f}"
            for name in ("top1", "top10", "mrr")
        )
        for method in METHODS
    ]
    print(f"| {task} | {results[METHODS[0]][0].evaluated:,} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="a folder for pictures and indexes, which is kept")
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    real = RealData(arguments.data, arguments.work)

    print(f"| Task | Words | {' | '.join(METHODS)} |\n|---|---|{'---|' * len(METHODS)}")
    for good, copies in PHOTO_TASKS:
        results = defaultdict(list)
        for seed in range(arguments.seeds):
            for each in real.noisy_photos(good, copies, seed, *METHODS).evaluations:
                results[each.method].append(each)
        print_row(f"photographs, {good:.0%} good, {copies} copied", results)

    with real.keywords(*KEYWORD_LANGUAGES) as index:
        dictionaries = {language: real.dictionary(language) for language in KEYWORD_LANGUAGES}
        report = index.report(dictionaries, methods=METHODS, by=["candidates"])
        for language in KEYWORD_LANGUAGES:
            own = {each.method: [each] for each in report.evaluations if each.source == language}
            print_row(f"keywords, {language}", own)
        print_row("keywords, mean", {each.method: [each] for each in report.averages})
        among_all = {
            each.method: [each.breakdowns["candidates"]["all"]] for each in report.averages
        }
        print_row("keywords, mean, all candidates", among_all)
        judged = judged_entries(index, index.report(dictionaries, methods=METHODS[:1]))
        confidences, right = map(np.array, zip(*judged, strict=True))

    print(f"\nArea under the ROC curve of confidence: {roc_auc_score(right, confidences):.3f}\n")
    print("| Confidence from | Words | Right |\n|---|---|---|")
    bands = np.digitize(confidences, CONFIDENCE_BANDS) - 1
    for band, low in enumerate(CONFIDENCE_BANDS[:-1]):
        print(f"| {low} | {(bands == band).sum():,} | {right[bands == band].mean():.0%} |")


if __name__ == "__main__":
    main()
