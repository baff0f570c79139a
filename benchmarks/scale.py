"""How ingest and lookups grow with the corpus.

Each CORPUS holds en.parquet and qaa.parquet. Its index, and what that cost to build, are kept
beside them and reused.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from benchmarks.baseline import read_words
from benchmarks.measure import ENGINE, Cost, disk_bytes, machine, run_measured
from engine import Index
from engine.arrays import Floats, spread, unit_rows

K, TIE, ROUNDS = 10, 2e-5, 3


def built(corpus: Path) -> Cost:
    """The cost of ingesting English into `corpus/index`."""
    record = corpus / "ingest-cost.json"
    if not record.exists():
        options = ("--model", "synthetic", "--index", corpus / "index")
        costs = [
            run_measured(
                [*ENGINE, "ingest", "vectors", corpus / f"{lang}.parquet", "--lang", lang, *options]
            )
            for lang in ("en", "qaa")
        ]
        record.write_text(json.dumps(costs[0]))
    return Cost(*json.loads(record.read_text()))


def exhaustive(file: Path, queries: list[Floats]) -> dict[str, Floats]:
    """Each word's AvgMax for every query, in one pass. A word must lie within a row group."""
    table, probes = pq.ParquetFile(file), np.concatenate(queries)
    sizes = np.array(list(map(len, queries)))
    scores = {}
    for group in map(table.read_row_group, range(table.num_row_groups)):
        words = np.array(group["word"].to_pylist(), object)
        vectors = group["vector"].combine_chunks().flatten().to_numpy().reshape(len(words), -1)
        starts = np.flatnonzero(np.append(True, words[1:] != words[:-1]))
        cosines = np.split(unit_rows(vectors) @ probes.T, starts[1:])
        best = np.array([word.max(axis=0) for word in cosines])
        means = np.add.reduceat(best, sizes.cumsum() - sizes, axis=1) / sizes
        scores |= zip(words[starts], means, strict=True)
    return scores


def lookups(corpus: Path, count: int) -> str:
    foreign = read_words(corpus / "qaa.parquet")
    words = [list(foreign)[at] for at in spread(len(foreign), count)]
    truth = exhaustive(corpus / "en.parquet", [foreign[word] for word in words])
    bars = np.sort(np.array(list(truth.values())), axis=0)[-K] - TIE
    cells = []
    with Index(corpus / "index") as index:
        for method in ("avgmax", "calibrated"):
            seconds = []
            for _ in range(ROUNDS):
                started = time.perf_counter()
                found = [index.translate(word, "qaa", method=method) for word in words]
                seconds.append(time.perf_counter() - started)
            cells.append(f"{1000 * min(seconds) / len(words):.0f}")
            if method == "avgmax":
                kept = [
                    truth[each.word][at] >= bars[at]
                    for at, lookup in enumerate(found)
                    for each in lookup.translations
                ]
            else:
                scans = index.translate_many(words, "qaa")
                kept = [
                    each.score >= scan.translations[-1].score - TIE
                    for lookup, scan in zip(found, scans, strict=True)
                    for each in lookup.translations
                ]
            cells.append(f"{np.mean(kept):.3f}")
    return " | ".join(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", metavar="CORPUS", type=Path, nargs="+")
    parser.add_argument("--queries", type=int, default=30, help="0 only builds")
    arguments = parser.parse_args()
    print(machine())
    print(
        "| Images | Ingest, s | CPU s | Private GB | Disk GB | avgmax ms | Agreement | Default ms "
        "| Agreement with a scan |"
    )
    print("|---" * 9 + "|")
    for corpus in arguments.corpora:
        cost, disk = built(corpus), disk_bytes(corpus / "index")
        timings = lookups(corpus, arguments.queries) if arguments.queries else ""
        images = pq.ParquetFile(corpus / "en.parquet").metadata.num_rows
        print(
            f"| {images:,} | {cost.seconds:,.0f} | {cost.cpu_seconds:,.0f} | {cost.peak / 1e9:.1f} "
            f"| {disk / 1e9:.1f} | {timings} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
