"""Every writing command on a small synthetic index, and ways to cut each one short."""

import multiprocessing
import os
import signal as signals
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from engine import Index, PictolexError
from index_config.errors import MissingIndexError
from tests.support import clustered_words, write_folder, write_vectors

MOST_SECONDS = 300
# Forked from a process that has started up, so that a random moment is a moment of work.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [
        "cli.main",
        "engine.api.index",
        "engine.training.concreteness",
        "engine.training.trainer",
        "tests.support.warm",
    ]
)


def script(inputs):
    """Each step's command, in which `@name` is an index."""
    english = clustered_words("en", [12] * 400, 32, seed=1)
    more = clustered_words("en", [3] * 450, 32, seed=3)
    foreign = clustered_words("id", [4] * 40, 32, seed=2)
    for name, words in (("en", english), ("more", dict(list(more.items())[380:])), ("id", foreign)):
        write_vectors(inputs / f"{name}.parquet", words)
    write_folder(inputs / "pictures", {f"w{n}": range(3 * n, 3 * n + 5) for n in range(12)})
    tables = {
        "dict": [(f"id{n}", f"en{n}") for n in range(40)],
        "ratings": [("word", "rating"), *((f"en{n}", 1 + n % 5) for n in range(60))],
        "scores": [("word", "translation", "score")]
        + [(f"id{n}", f"en{(n + m) % 40}", (7 * n + m) % 5) for n in range(40) for m in range(5)],
    }
    for name, rows in tables.items():
        (inputs / f"{name}.tsv").write_text("".join("\t".join(map(str, r)) + "\n" for r in rows))
    lines = [
        "ingest vectors +en.parquet --lang en --model synthetic --index @a",
        "ingest vectors +id.parquet --lang id --model synthetic --index @a",
        "ingest vectors +more.parquet --lang en --model synthetic --index @a",
        "remove word en50 en399 en449 --lang en --index @a",
        "concreteness train +ratings.tsv --index @a",
        "rerank combine +dict.tsv --from id --index @a",
        "rerank train +dict.tsv --from id --scores +scores.tsv --index @a",
        "check --index @a",
        "copy @b --index @a",
        "remove language id --index @b",
        "ingest folder +pictures --lang en --model colour --index @c",
        "remove image +pictures/w1/4.png --index @c",
    ]
    return [[part.replace("+", f"{inputs}/") for part in line.split()] for line in lines]


def _command(arguments, log):
    from cli.main import main

    with Path(log).open("w") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    # A background job starts with it ignored.
    signals.signal(signals.SIGINT, signals.default_int_handler)
    sys.argv = ["engine", *arguments]
    main()


def attempt(step, root, log, signal=None, after=None):
    """The exit status, the seconds taken, and the output."""
    arguments = [part.replace("@", f"{root}/") for part in step]
    process = _PROCESSES.Process(target=_command, args=(arguments, log))
    process.start()
    started = time.monotonic()
    process.join(MOST_SECONDS if after is None else after)
    if process.exitcode is None:
        with suppress(ProcessLookupError):
            os.kill(process.pid, signal or signals.SIGKILL)
        process.join(MOST_SECONDS)
        process.kill()
        assert signal, f"{step} hung"
        assert process.exitcode is not None, f"{step} outlived its signal"
    return process.exitcode, time.monotonic() - started, log.read_text() if log.exists() else ""


def languages(root):
    """What a reader finds in each language of each index. It holds every item called stored."""
    found = {}
    for name in "abc":
        with Index(root / name) as index, suppress(MissingIndexError):
            for code in index.info().languages:
                pack = index._reader.language(code).catalogue
                rows = [
                    row
                    for each in pack.points(pack.candidates())
                    for row in zip(each.payloads(), map(bytes, each.vectors), strict=True)
                ]
                found[name, code] = sorted((*payload.values(), vector) for payload, vector in rows)
                held = {(payload["word"], payload["content_hash"]) for payload, _ in rows}
                assert {(i.word, i.content_hash) for i in index.items(code, "stored")} <= held
                word = next(iter(pack.slots))
                assert (
                    index.translate(word, code, code, method="avgmax", search="neighbours")
                    .translations[0]
                    .word
                    == word
                )
    return found


def everything(root):
    """The languages, with their statuses, thumbnails, Qdrant's agreement and final answers."""
    found = languages(root)
    for (name, code), rows in list(found.items()):
        with Index(root / name) as index:
            found[name, code, "items"] = sorted(map(repr, index.items(code)))
            found[name, "thumbnails"] = index._pictures._select("SELECT count(*) FROM pictures")
            found[name, "check"] = found.get((name, "check")) or index.check()
            for method in index.methods(code):
                for word in sorted({row[0] for row in rows})[:3]:
                    with suppress(PictolexError):
                        best = index.translate(word, code, method=method).translations
                        found[name, code, method, word] = [
                            (each.word, np.round(each.score, 4)) for each in best
                        ]
    return found
