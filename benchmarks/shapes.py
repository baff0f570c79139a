"""Ingest, lookups and evaluation on synthetic corpora of unusual shapes, beside blocked NumPy."""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.baseline import BlockedNumpy, read_words
from benchmarks.corpus import write_corpus
from benchmarks.measure import machine, require_fair_blas
from benchmarks.search import TIE, K, timed
from engine import Index
from ingest import Vectors

QUERIES, LANGUAGES = 12, 100
SHAPES = {
    "1 image a word": {"words": 20_000, "images": 1},
    "1,000 images a word": {"words": 24, "images": 1000},
    "ragged": {"words": 500, "ragged": True},
    "768 dimensions": {"words": 500, "images": 40, "dimension": 768},
    "4,096 dimensions": {"words": 200, "images": 40, "dimension": 4096},
}


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def row(folder: Path) -> str:
    foreign, english = (read_words(folder / f"{lang}.parquet") for lang in ("qaa", "en"))
    words, baseline = list(foreign)[:QUERIES], BlockedNumpy(english)
    baseline.tune(foreign[words[0]])
    truths, numpy_ms = timed(lambda: (baseline.scores(foreign[word]) for word in words))
    with Index(folder / "index") as index:
        ingest, _ = [
            seconds(partial(index.ingest, Vectors(folder / f"{lang}.parquet"), lang, model="x"))
            for lang in ("en", "qaa")
        ]
        translate = partial(index.translate, source="qaa")
        first = seconds(partial(translate, words[0]))
        ratings = [index.entries(word, "en")[0].concreteness for word in list(english)[:500]]
        choices = {}, {"search": "scan"}, {"min_concreteness": np.quantile(ratings, 0.99)}
        lookups = [timed(partial(map, partial(translate, **each), words))[1] for each in choices]
        (result,), ms = timed(lambda: [index.eval(folder / "dict.tsv", "qaa", candidates="all")])
        agreement = np.mean(
            [
                truth[baseline.words.index(each.word)] >= np.sort(truth)[-K] - TIE
                for word, truth in zip(words, truths, strict=True)
                for each in translate(word, method="avgmax").translations
            ]
        )
    cells = ingest, first, numpy_ms, *lookups, ms / result.evaluated
    figures = " | ".join(f"{cell:.1f}" for cell in cells)
    return f"{sum(map(len, english.values())):,} | {figures} | {agreement:.3f}"


def many_languages(folder: Path) -> str:
    write_corpus(folder, words=100, images=10)
    source = Vectors(folder / "en.parquet")
    with Index(folder / "index") as index:
        codes = [f"qaa-x-l{number}" for number in range(LANGUAGES)]
        costs = [seconds(partial(index.ingest, source, code, model="x")) for code in codes]
        verbs = {
            "info": index.info,
            "a first lookup": partial(index.translate, "en0", *codes[:2]),
            "the next": partial(index.translate, "en1", *codes[:2]),
            "removing a word": partial(index.remove_words, ["en2"], codes[0]),
        }
        rest = ", ".join(f"{name} {seconds(verb):.3f} s" for name, verb in verbs.items())
    first, last = np.median(costs[:10]), np.median(costs[-10:])
    return f"{LANGUAGES} languages: an early ingest {first:.2f} s, a late one {last:.2f} s, {rest}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="part of a shape's name, or languages")
    only = parser.parse_args().only
    require_fair_blas()
    print(f"{machine()}\n")
    print(
        "| Shape | Images | Ingest, s | First lookup, s | NumPy, ms | Default | Scan | 1% filter "
        f"| Evaluation | Agreement |\n{'|---' * 10}|"
    )
    for name, shape in SHAPES.items():
        if only in name:
            with tempfile.TemporaryDirectory() as scratch:
                write_corpus(Path(scratch), seed=7, **shape)
                print(f"| {name} | {row(Path(scratch))} |", flush=True)
    if only in "languages":
        with tempfile.TemporaryDirectory() as scratch:
            print(f"\n{many_languages(Path(scratch))}")


if __name__ == "__main__":
    main()
