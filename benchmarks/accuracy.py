"""Translation accuracy on real pictures."""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.real_data import KEYWORD_LANGUAGES, RealData
from engine.evaluation.results import Accuracy

METHODS = ("likely", "calibrated", "avgmax", "maxmax")
PHOTO_TASKS = ((0.6, 0), (0.35, 0), (0.35, 1))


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
            own = {name: [each.breakdowns["candidates"]["all"]] for name, (each,) in own.items()}
            print_row(f"keywords, {language}, all candidates", own)
        print_row("keywords, mean", {each.method: [each] for each in report.averages})
        among_all = {
            each.method: [each.breakdowns["candidates"]["all"]] for each in report.averages
        }
        print_row("keywords, mean, all candidates", among_all)


if __name__ == "__main__":
    main()
