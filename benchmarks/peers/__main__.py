"""Pictolex beside blocked NumPy, torch, Qdrant's MaxSim, fast-plaid and xtr-warp-rs.

Indexes, their costs and the exhaustive scores are kept in the work folder, so a second run only
searches. The default method is held to its own scores of every word, and the rest to AvgMax.
"""

import argparse
import json
import pickle
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from benchmarks.baseline import BlockedNumpy, read_words
from benchmarks.measure import Cost, disk_bytes, machine, require_fair_blas, run_measured
from benchmarks.peers.engines import ENGINES, clustered_words
from benchmarks.peers.report import Result, plot, tables
from benchmarks.peers.task import K, Task, Trial
from benchmarks.search import TIE, Scores
from engine import Index

# Both are compiled against one release of torch, which the last part of the version names.
REQUIREMENTS = ("fast-plaid==1.7.0.2110", "xtr-warp-rs==2.1.0.2110", "psutil")
QUERIES = 100


class Bench:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._work, self._environment = arguments.work, arguments.environment
        self._index = arguments.index or self._work / "pictolex"
        self._work.mkdir(parents=True, exist_ok=True)
        task, self._avgmax = self._prepared(arguments.corpus, arguments.source, arguments.target)
        seconds = arguments.seconds or float(np.clip(task.images / 400_000, 0.5, 2.5))
        self.task = replace(task, seconds=seconds)

    def build(self, key: str) -> None:
        folder, record = self._folder(key), self._record(key)
        is_given = folder != self._work / key and folder.exists()
        if ENGINES[key].has_index and not is_given and not (record.exists() and folder.exists()):
            shutil.rmtree(folder, ignore_errors=True)
            cost, _ = self._run("build", key)
            record.write_text(json.dumps(cost))

    def search(self, key: str) -> Result:
        _, (version, trials) = self._run("search", key)
        folder, record = self._folder(key), self._record(key)
        cost = Cost(*json.loads(record.read_text())) if record.exists() else None
        agreements = [self._agreement(trial) for trial in trials]
        return Result(ENGINES[key], version, trials, agreements, cost, disk_bytes(folder))

    def _prepared(self, corpus: Path, source: str, target: str) -> tuple[Task, list[Scores]]:
        files = [corpus.resolve() / f"{language}.parquet" for language in (source, target)]
        stamp, kept = [(file, file.stat().st_size) for file in files], self._work / "task.pickle"
        if not kept.exists():
            foreign, native = map(read_words, files)
            items, images = list(foreign.items()), sum(map(len, native.values()))
            queries = [items[at] for at in np.random.default_rng(0).permutation(len(items))]
            task = Task(files[1], source, target, list(native), images, queries[:QUERIES])
            baseline = BlockedNumpy(native)
            avgmax = [
                dict(zip(baseline.words, baseline.scores(query).tolist(), strict=True))
                for _, query in task.queries
            ]
            kept.write_bytes(pickle.dumps((stamp, task, avgmax)))
        made_from, task, avgmax = pickle.loads(kept.read_bytes())
        if made_from != stamp:
            sys.exit(f"{self._work} was made from another corpus. Name another with --work.")
        return task, avgmax

    def _folder(self, key: str) -> Path:
        return self._index if key in ("pictolex", "torch-by-means") else self._work / key

    def _record(self, key: str) -> Path:
        """Where the build's cost is kept. `benchmarks.scale` leaves its own beside an index."""
        beside = self._index.with_name("ingest-cost.json")
        return beside if key == "pictolex" and beside.exists() else self._work / f"{key}.json"

    def _run(self, verb: str, key: str) -> tuple[Cost, tuple[str, list[Trial]]]:
        print(f"{verb} {key}", file=sys.stderr)
        python = self._peers_python if ENGINES[key].is_apart else sys.executable
        with tempfile.TemporaryDirectory() as scratch:
            exchange = Path(scratch, "exchange")
            exchange.write_bytes(pickle.dumps(self.task))
            worker = (python, "-m", "benchmarks.peers.worker", verb, key)
            cost = run_measured([*worker, self._folder(key), exchange])
            return cost, pickle.loads(exchange.read_bytes())

    @cached_property
    def _peers_python(self) -> Path:
        folder = self._environment or self._work / "environment"
        python = folder / "bin" / "python"
        if not folder.exists():
            subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        if not any(folder.glob("lib/*/site-packages/xtr_warp")):
            install = [python, "-m", "pip", "install", *REQUIREMENTS]
            subprocess.run(install, check=True, stdout=sys.stderr)
        return python

    @cached_property
    def _likely(self) -> list[Scores]:
        task = self.task
        with Index(self._index) as index:
            words = [word for word, _ in task.queries]
            lookups = index.translate_many(
                words, task.source, task.target, k=len(task.words), glosses=False
            )
            return [{each.word: each.score for each in one.translations} for one in lookups]

    def _agreement(self, trial: Trial) -> float:
        truths = self._likely if trial.setting.startswith("likely") else self._avgmax
        shares = []
        for at, words in trial.found.items():
            best = sorted(truths[at].values())[-K:]
            shares.append(sum(truths[at][word] >= best[0] - TIE for word in {*words}) / len(best))
        return float(np.mean(shares))


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.peers", description=__doc__)
    parser.add_argument("corpus", type=Path, help="holds <language>.parquet")
    parser.add_argument("--work", type=Path, required=True, help="one folder for each corpus")
    parser.add_argument("--index", type=Path, help="Pictolex's; default: built in the work folder")
    parser.add_argument("--environment", type=Path, help="the peers' venv, made if it is missing")
    parser.add_argument("--from", dest="source", default="qaa")
    parser.add_argument("--to", dest="target", default="en")
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=list(ENGINES))
    parser.add_argument("--seconds", type=float, help="for each timing; default: 0.5 to 2.5")
    parser.add_argument("--plot", type=Path, help="default: peers.svg in the work folder")
    parser.add_argument("--build-only", action="store_true")
    arguments = parser.parse_args()
    require_fair_blas()

    bench = Bench(arguments)
    for key in arguments.engines:
        bench.build(key)
    if arguments.build_only:
        return
    results, task = [bench.search(key) for key in arguments.engines], bench.task
    size = f"{len(task.words):,} words, {task.images:,} images"
    print(f"{machine()}; {size}. A setting gets the queries that fit in {task.seconds:.1f} s.")
    if any(each.engine.is_apart for each in results) and (words := clustered_words(task)):
        print(f"k-means was shortened for fast-plaid and xtr-warp-rs: it saw {words:,} words.")
    print(*tables(results), sep="\n")
    plot(results, size, arguments.plot or arguments.work / "peers.svg")


if __name__ == "__main__":
    main()
