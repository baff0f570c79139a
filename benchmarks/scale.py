"""How ingest and lookups grow with the corpus.

Each CORPUS holds en.parquet and qaa.parquet. Its index, and what that cost to build, are kept
beside them and reused. With --storage, it measures disk, cold lookups and small writes instead.
"""

import argparse
import json
import os
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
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


def evict(index: Path) -> None:
    """Drop this index's files from the page cache. Linux only."""
    for path in filter(Path.is_file, index.rglob("*")):
        with path.open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def command_cost(index: Path, first: list[object], second: list[object]) -> str:
    """Of two like commands: one that finds the index on disk, then one that finds it cached."""
    evict(index)
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_inblock
    evicted = run_measured([*ENGINE, *first, "--index", index])
    read = 512 * (resource.getrusage(resource.RUSAGE_CHILDREN).ru_inblock - before)
    cached = run_measured([*ENGINE, *second, "--index", index])
    return (
        f"{cached.cpu_seconds:.2f} | {cached.seconds:.2f} | {evicted.cpu_seconds:.2f} "
        f"| {evicted.seconds:.2f} | {read / 1e6:,.0f}"
    )


def storage(corpus: Path, scratch: Path) -> None:
    """Each command is a new process, on a copy of the index."""
    subprocess.run(["cp", "-a", corpus / "index", place := scratch / "index"], check=True)
    with Index(place) as index:
        info, words, foreign = index.info(), index.words("en"), index.words("qaa")[0]
        going = [index.entries(word, "en")[0].images[0] for word in words[-4:]]
        index.translate(foreign, "qaa")
    images = sum(each.images for each in info.languages.values())
    apparent = sum(path.stat().st_size for path in place.rglob("*"))
    print(
        f"\n{images:,} images take {disk_bytes(place) / images:,.0f} bytes each on disk, and "
        f"{apparent / images:,.0f} in an archive.\n\n"
        "| Command | Cached: CPU s | s | Evicted: CPU s | s | MB read |\n" + "|---" * 6 + "|"
    )
    commands: dict[str, list[list[object]]] = {}
    for search in ("scan", "neighbours"):
        lookup: list[object] = ["translate", foreign, "--from", "qaa", "--search", search]
        commands[f"translate by {search}"] = [lookup, lookup]
        commands[f"avgmax by {search}"] = [[*lookup, "--method", "avgmax"]] * 2
    additions = commands["add ten images to ten words"] = []
    for seed in range(2):
        vectors = np.random.default_rng(seed).standard_normal((10, info.dimension))
        table = pa.table({"word": words[10 * seed :][:10], "vector": list(vectors)})
        pq.write_table(table, file := scratch / f"ten-{seed}.parquet")
        additions.append(["ingest", "vectors", file, "--lang", "en", "--model", info.model])
    for key, images_going in (("content_hash", going[:2]), ("origin", going[2:])):
        commands[f"remove an image by its {key}"] = [
            ["remove", "image", getattr(each, key), "--lang", "en"] for each in images_going
        ]
    for name, pair in commands.items():
        print(f"| {name} | {command_cost(place, *pair)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", metavar="CORPUS", type=Path, nargs="+")
    parser.add_argument("--queries", type=int, default=30, help="0 only builds")
    parser.add_argument("--storage", action="store_true")
    arguments = parser.parse_args()
    print(machine())
    if arguments.storage:
        for corpus in arguments.corpora:
            built(corpus)
            with tempfile.TemporaryDirectory(dir=corpus) as scratch:
                storage(corpus, Path(scratch))
        return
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
