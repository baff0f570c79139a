"""Lookup speed and top-10 agreement, beside blocked NumPy in the same run."""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.baseline import BlockedNumpy, read_words
from benchmarks.corpus import write_corpus
from benchmarks.measure import ENGINE, machine, run_measured
from engine import Index
from engine.arrays import Floats, spread
from engine.results import Lookup

K = 10
# Stored vectors are float16, so a word this close to the tenth score ties with it.
TIE = 2e-5


def agreement(lookup: Lookup, truth: dict[str, float]) -> tuple[float, float]:
    """The share of the exhaustive top 10 that was returned, and the worst error in a score."""
    best = sorted(truth.values())[-K:]
    found = [truth[each.word] for each in lookup.translations]
    errors = [abs(each.avgmax - truth[each.word]) for each in lookup.translations]
    return sum(score >= best[0] - TIE for score in found) / len(best), max(errors)


def timed(work: Callable[[], list]) -> tuple[list, float]:
    time.sleep(0.5)  # BLAS threads spin for a while after their last product.
    started = time.perf_counter()
    results = work()
    return results, 1000 * (time.perf_counter() - started) / len(results)


def compare(index: Index, corpus: Path, source: str, target: str, count: int) -> None:
    foreign = read_words(corpus / f"{source}.parquet")
    words = [list(foreign)[at] for at in spread(len(foreign), count)]
    baseline = BlockedNumpy(read_words(corpus / f"{target}.parquet"))
    baseline.tune(foreign[words[0]])
    scores: list[Floats]
    scores, baseline_ms = timed(lambda: [baseline.scores(foreign[word]) for word in words])
    concreteness = np.array(
        [index.entries(word, target)[0].concreteness for word in baseline.words]
    )

    size = index.info().languages[target]
    print(f"{machine()}; {len(words)} queries; {size.words:,} words, {size.images:,} images\n")
    print("| Search | Candidates | ms a word | Speed-up | Agreement | Worst score error |")
    print(f"|---|---|---|---|---|---|\n| blocked NumPy | all | {baseline_ms:.1f} | 1x | 1 | |")
    for share in (1, 0.5, 0.1):
        least = None if share == 1 else float(np.quantile(concreteness, 1 - share))
        allowed = np.flatnonzero(concreteness >= (least or 0))
        truths = [{baseline.words[at]: float(row[at]) for at in allowed} for row in scores]
        options = {"source": source, "target": target, "k": K, "min_concreteness": least}

        def singly(search: str, options: dict = options) -> list:
            return [index.translate(word, search=search, **options) for word in words]

        for name, search, work in (
            ("neighbours", "neighbours", partial(singly, "neighbours")),
            ("scan", "scan", partial(singly, "scan")),
            (
                "scan, in bulk",
                "scan",
                lambda options=options: list(index.translate_many(words, **options)),
            ),
        ):
            index.translate(words[0], search=search, **options)
            lookups, ms = timed(work)
            if {lookup.search for lookup in lookups} != {search}:
                sys.exit("Another process holds the index, so lookups fell back to a scan.")
            shares, errors = zip(*map(agreement, lookups, truths), strict=True)
            kept = "all" if least is None else f"most concrete {len(allowed) / size.words:.0%}"
            speed_up = f"{baseline_ms / ms:.1f}x" if least is None else ""
            print(
                f"| {name} | {kept} | {ms:.2f} | {speed_up} | {np.mean(shares):.4f} "
                f"| {max(errors):.5f} |"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, help="holds <language>.parquet; default: generated")
    parser.add_argument("--index", type=Path, help="reused if it exists, else built and kept")
    parser.add_argument("--from", dest="source", default="qaa")
    parser.add_argument("--to", dest="target", default="en")
    parser.add_argument("--words", type=int, default=10_000, help="size of a generated corpus")
    parser.add_argument("--queries", type=int, default=200)
    arguments = parser.parse_args()
    if {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"} & os.environ.keys():
        sys.exit("Unset OPENBLAS_CORETYPE and OPENBLAS_L2_SIZE: they slow the baseline.")

    with tempfile.TemporaryDirectory() as scratch:
        corpus, place = arguments.corpus or Path(scratch), arguments.index or Path(scratch, "index")
        languages, built = (arguments.source, arguments.target), place.exists()
        if not arguments.corpus and not built:
            write_corpus(corpus, arguments.words)
        with Index(place) as index:
            for language in languages:
                file = corpus / f"{language}.parquet"
                if not built:
                    options = ("--lang", language, "--model", "synthetic", "--index", place)
                    seconds, peak = run_measured([*ENGINE, "ingest", "vectors", file, *options])
                    print(
                        f"ingest {language}: {seconds:.0f} s, {peak / 1e9:.2f} GB private at most"
                    )
                elif not arguments.corpus:
                    index.export_vectors(language, file)
            compare(index, corpus, *languages, arguments.queries)


if __name__ == "__main__":
    main()
