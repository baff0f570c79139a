"""Each verb on an existing index: as a cold command, in a warm Python process, and over HTTP.

With --writes, the verbs that change an index are timed too, on a copy.
"""

import argparse
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import httpx
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.measure import ENGINE, machine, run_measured
from benchmarks.serve import serving
from engine import Index

SECONDS_EACH, LONG_SECONDS, MOST_ROUNDS = 1, 6, 5


@dataclass(frozen=True)
class Verb:
    """`request` is a path under /api/, to which `upload` is posted if there is one."""

    name: str
    command: str = ""
    call: Callable[[], object] | None = None
    request: str = ""
    upload: bytes | None = None


def least_ms(work: Callable[[], object]) -> str:
    times: list[float] = []
    while len(times) < MOST_ROUNDS and sum(times[1:]) < SECONDS_EACH and sum(times) < LONG_SECONDS:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return f"{1000 * min(times):,.1f}"


def reading_verbs(index: Index, source: str, dictionary: Path, scratch: Path) -> Iterator[Verb]:
    words = index.words(source)
    word, pair = words[len(words) // 2], f"--from {source}"
    typed, asked = shlex.quote(word), str(httpx.QueryParams({"word": word, "from": source}))
    yield Verb("--help", "info --help")
    yield Verb("info", "info", index.info, "index")
    for method in ("calibrated", "combined"):
        yield Verb(
            f"translate, {method}",
            f"translate {typed} {pair} --method {method}",
            lambda method=method: index.translate(word, source, method=method),
            f"translate?{asked}&method={method}",
        )
    yield Verb(
        "translate --explain",
        f"translate {typed} {pair} --explain",
        lambda: index.explain(index.translate(word, source)),
        f"translate?{asked}&explain=true",
    )
    if picture := index.thumbnail(index.entries(word, source)[0].images[0]):
        (file := scratch / "picture.jpg").write_bytes(picture)
        yield Verb("reverse", f"reverse {file}", lambda: index.reverse(picture), "reverse", picture)
    yield Verb("complete", "", lambda: index.complete("e", "en"), "complete?lang=en&text=e")
    yield Verb(
        "browse", "", lambda: index.browse("en", order="health"), "words?lang=en&order=health"
    )
    yield Verb(
        "a word's pictures",
        f"concreteness show {typed} --lang {source}",
        lambda: index.pictures(word, source),
        f"pictures?{httpx.QueryParams(word=word, lang=source)}",
    )
    yield Verb("status", "status --lang en", lambda: sum(1 for _ in index.items("en")))
    yield Verb(
        "review progress",
        f"review list {pair}",
        lambda: index.review_progress(source),
        f"progress?from={source}",
    )
    yield Verb(
        "eval",
        f"eval {shlex.quote(str(dictionary))} {pair}",
        lambda: index.eval(dictionary, source),
    )
    yield Verb(
        "lexicon",
        f"lexicon {pair} -o {scratch}/a.tsv",
        lambda: index.publish(scratch / "a.tsv", source),
    )
    yield Verb(
        "export vectors",
        f"export vectors --lang {source} -o {scratch}/a.parquet",
        lambda: index.export_vectors(source, scratch / "a.parquet"),
    )


def writing_commands(index: Index, scratch: Path) -> dict[str, str]:
    found, file = index.info(), scratch / "ten.parquet"
    vectors = np.random.default_rng(0).standard_normal((10, found.dimension))
    pq.write_table(pa.table({"word": ["a new word"] * 10, "vector": list(vectors)}), file)
    return {
        "add ten images": f"ingest vectors {file} --lang en --model {shlex.quote(found.model)}",
        "remove them": "remove word 'a new word' --lang en",
        "check": "check",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index")
    parser.add_argument("dictionary", type=Path)
    parser.add_argument("--from", dest="source", default="qaa")
    parser.add_argument("--writes", action="store_true")
    arguments = parser.parse_args()

    def command(line: str, place: object = arguments.index) -> float:
        return run_measured([*ENGINE, *shlex.split(line), "--index", place]).seconds

    with tempfile.TemporaryDirectory() as name, Index(arguments.index) as index:
        scratch = Path(name)
        verbs = list(reading_verbs(index, arguments.source, arguments.dictionary, scratch))
        # One side at a time, since only one process can hold Qdrant.
        python = [least_ms(verb.call) if verb.call else "" for verb in verbs]
        index.close()
        cold = [
            least_ms(lambda v=verb: command(v.command)) if verb.command else "" for verb in verbs
        ]
        with (
            serving(arguments.index) as (url, _),
            httpx.Client(base_url=url, trust_env=False, timeout=600) as client,
        ):

            def request(verb: Verb) -> None:
                method = "POST" if verb.upload else "GET"
                client.request(
                    method, f"/api/{verb.request}", content=verb.upload
                ).raise_for_status()

            served = [least_ms(lambda v=verb: request(v)) if verb.request else "" for verb in verbs]
        print(f"{machine()}\n\n| ms | Cold command | Python | HTTP |\n|---|---|---|---|")
        for verb, *cells in zip(verbs, cold, python, served, strict=True):
            print(f"| {verb.name} | {' | '.join(cells)} |", flush=True)
        if arguments.writes:
            copy = scratch / "copy"
            subprocess.run(["cp", "-a", arguments.index, copy], check=True)
            for label, line in writing_commands(index, scratch).items():
                print(f"| {label} | {1000 * command(line, copy):,.1f} | | |", flush=True)


if __name__ == "__main__":
    main()
