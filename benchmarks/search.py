"""Lookups and bulk evaluation, for speed beside blocked NumPy and for agreement, in one run.

AvgMax is checked against the NumPy baseline. Calibrated scores are checked against scoring every
candidate exactly, which tests/test_methods.py holds to a float64 oracle.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.baseline import BlockedNumpy, read_words
from benchmarks.corpus import write_corpus
from benchmarks.measure import ENGINE, machine, require_fair_blas, run_measured
from engine import Index
from engine.arrays import spread
from engine.files.dictionary import Dictionary, read_dictionary
from engine.results.lookups import Lookup

K, METHODS = 10, ("avgmax", "calibrated")
# Stored vectors are float16, so a word this close to the tenth score ties with it.
TIE = 2e-5
Scores = dict[str, float]


def timed(work: Callable[[], Iterable]) -> tuple[list, float]:
    """The results, and the milliseconds that each took."""
    time.sleep(0.5)  # BLAS threads spin for a while after their last product.
    started = time.perf_counter()
    results = list(work())
    return results, 1000 * (time.perf_counter() - started) / len(results)


class Comparison:
    def __init__(self, index: Index, corpus: Path, source: str, target: str, count: int) -> None:
        self.index, self.languages = index, {"source": source, "target": target}
        foreign = read_words(corpus / f"{source}.parquet")
        self.words = [list(foreign)[at] for at in spread(len(foreign), count)]
        baseline = BlockedNumpy(read_words(corpus / f"{target}.parquet"))
        baseline.tune(foreign[self.words[0]])
        scores, self.baseline_ms = timed(
            lambda: (baseline.scores(foreign[word]) for word in self.words)
        )
        self.avgmax = [dict(zip(baseline.words, row.tolist(), strict=True)) for row in scores]
        self.concreteness = {
            word: index.entries(word, target)[0].concreteness for word in baseline.words
        }

    def lookups(self, method: str) -> None:
        translate = partial(self.index.translate, method=method, **self.languages)
        in_bulk = partial(self.index.translate_many, self.words, method=method, **self.languages)
        truths = self.avgmax
        if method != "avgmax":
            everything = in_bulk(k=len(self.concreteness))
            truths = [{each.word: each.score for each in one.translations} for one in everything]
        for share in (1, 0.5, 0.1):
            least = (
                float(np.quantile(list(self.concreteness.values()), 1 - share))
                if share < 1
                else None
            )
            for search in ("neighbours", "scan"):
                lookup = partial(translate, search=search, min_concreteness=least)
                if lookup(self.words[0]).search != search:
                    sys.exit("Another process holds the index, so lookups fall back to a scan.")
                found, ms = timed(partial(map, lookup, self.words))
                shares = [
                    self._agreement(*pair, least or 0) for pair in zip(found, truths, strict=True)
                ]
                error = max(
                    abs(each.avgmax - exact[each.word])
                    for one, exact in zip(found, self.avgmax, strict=True)
                    for each in one.translations
                )
                speed_up = f"{self.baseline_ms / ms:.1f}x" if share == 1 else ""
                figures = f"{ms:.2f} | {speed_up} | {np.mean(shares):.4f} | {error:.5f}"
                print(f"| {method} | {search} | {share:.0%} | {figures} |")

    def evaluation(self, method: str, dictionary: Dictionary) -> None:
        evaluate = partial(
            self.index.eval, dictionary, method=method, candidates="all", **self.languages
        )
        (quick,), ms = timed(lambda: [evaluate()])
        exact = evaluate(exact=True)
        ranks = np.array([[each.rank for each in result.word_results] for result in (quick, exact)])
        shallow = ranks[:, ranks.min(axis=0) <= 20]
        ms /= quick.evaluated
        errors = f"{np.mean(shallow[0] == shallow[1]):.4f} | {abs(quick.mrr - exact.mrr):.5f}"
        print(f"| {method} | {ms:.2f} | {self.baseline_ms / ms:.1f}x | {errors} |")

    def _agreement(self, lookup: Lookup, truth: Scores, least: float) -> float:
        """The share of the exhaustive top 10 that was returned."""
        allowed = {word: score for word, score in truth.items() if self.concreteness[word] >= least}
        best = sorted(allowed.values())[-K:]
        return sum(allowed[each.word] >= best[0] - TIE for each in lookup.translations) / len(best)


def report(comparison: Comparison, dictionary: Path) -> None:
    size = comparison.index.info().languages[comparison.languages["target"]]
    print(f"{machine()}; {len(comparison.words)} queries; {size.images:,} images")
    print(f"Blocked NumPy: {comparison.baseline_ms:.1f} ms a word\n")
    print("| Method | Search | Most concrete | ms a word | Speed-up | Agreement | AvgMax error |")
    print("|---|---|---|---|---|---|---|")
    for method in METHODS:
        comparison.lookups(method)
    if dictionary.exists():
        print("\n| Evaluation | ms a word | Speed-up | Ranks to 20 agreeing | MRR error |")
        print("|---|---|---|---|---|")
        for method in METHODS:
            comparison.evaluation(method, read_dictionary(dictionary))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, help="holds <language>.parquet; default: generated")
    parser.add_argument("--index", type=Path, help="reused if it exists, else built and kept")
    parser.add_argument("--dictionary", type=Path, help="default: the corpus's dict.tsv, if any")
    parser.add_argument("--from", dest="source", default="qaa")
    parser.add_argument("--to", dest="target", default="en")
    parser.add_argument("--words", type=int, default=10_000, help="size of a generated corpus")
    parser.add_argument("--queries", type=int, default=200)
    arguments = parser.parse_args()
    require_fair_blas()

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
                    seconds, peak, _ = run_measured([*ENGINE, "ingest", "vectors", file, *options])
                    print(
                        f"ingest {language}: {seconds:.0f} s, {peak / 1e9:.2f} GB private at most"
                    )
                elif not arguments.corpus:
                    index.export_vectors(language, file)
            comparison = Comparison(index, corpus, *languages, arguments.queries)
            report(comparison, arguments.dictionary or corpus / "dict.tsv")


if __name__ == "__main__":
    main()
