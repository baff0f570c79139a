"""What glosses cost beside embedding: `python -m benchmarks.gloss_speed DATA WORK`.

Times are CPU times. The folder has 1,000 made-up words with one real photograph each, which is the
hardest case, since more photographs add to the ingest alone.
"""

import argparse
import shutil
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from benchmarks.measure import ENGINE, machine, run_measured
from benchmarks.real_data import RealData
from engine import Index

WORDS, WARMING, REPEATS = 1000, 8, 72
Item = TypeVar("Item")


def milliseconds_each(work: Callable[[Sequence[Item]], object], items: Sequence[Item]) -> float:
    """The first few only warm it up."""
    work(items[:WARMING])
    started = time.process_time()
    work(items[WARMING:])
    return 1000 * (time.process_time() - started) / len(items[WARMING:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    photos = sorted(RealData(arguments.data, arguments.work).unpacked("photos").glob("*/*"))
    # An index knows the vectors of its own pictures, so others are timed.
    photos, unseen = photos[::4][:WORDS], photos[1::4]
    print(machine())
    with TemporaryDirectory() as scratch:
        folder, place = Path(scratch, "photos"), Path(scratch, "index")
        for number, photo in enumerate(photos):
            (folder / f"facal{number}").mkdir(parents=True)
            shutil.copy(photo, folder / f"facal{number}")
        ingest, lexicon = (
            run_measured([*ENGINE, *command, "--index", place]).cpu_seconds
            for command in (
                ("ingest", "folder", folder, "--lang", "gd"),
                ("lexicon", "--from", "gd", "--output", Path(scratch, "glossed.tsv")),
            )
        )
        print(
            f"{len(photos):,} words: ingest {ingest:.1f} s, lexicon {lexicon:.1f} s, together "
            f"{1 + lexicon / ingest:.2f} times the ingest"
        )
        with Index(place) as index:
            lookup = milliseconds_each(
                lambda words: [index.translate(word, "gd") for word in words], index.words("gd")
            )
            embeddings = {
                "alone": milliseconds_each(
                    lambda own: list(map(index.embed, own)), unseen[:REPEATS]
                ),
                "in a batch": milliseconds_each(index.embed, unseen[-REPEATS:]),
            }
    for how, embedding in embeddings.items():
        print(
            f"A warm lookup: {lookup:.2f} ms, or {lookup / embedding:.2f} of the "
            f"{embedding:.1f} ms that embedding a picture takes {how}"
        )


if __name__ == "__main__":
    main()
