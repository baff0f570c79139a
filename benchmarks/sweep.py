"""The CPU seconds of each command, cold, from an empty folder on, at two sizes ten times apart.

The pictures are synthetic, and the model is `colour`, so that what is timed is all but the model.
With --beside, another checkout's commands are timed too, where it has them.
"""

import argparse
import io
import os
import resource
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from benchmarks.measure import ENGINE, machine

IMAGES_A_WORD = 3
COMMANDS = {
    "--help": "info --help",
    "ingest folder": "ingest folder en --lang en --model colour",
    "a second language": "ingest folder id --lang id",
    "the same again": "ingest folder id --lang id",
    "ingest a zip": "ingest folder id.zip --lang ms",
    "ingest Parquet": "ingest table id.parquet --lang jv",
    "ingest a sheet": "ingest table sheet.csv --lang su",
    "the first lookup": "translate id1 --from id",
    "the next": "translate id2 --from id",
    "eval": "eval gold.tsv --from id",
    **{f"lexicon, {kind}": f"lexicon --from id -o out.{kind}" for kind in ("tsv", "html", "apkg")},
    "lexicon, lift": "lexicon --from id -o out.lift",
    "review list": "review list --from su",
    "check": "check",
    "copy": "copy copied",
    "remove word": "remove word id1 --lang id",
}


def write_inputs(folder: Path, words: int) -> None:
    random, rows = np.random.default_rng(words), []
    for word in range(words):
        colours = random.integers(0, 256, (4, 4, 3))
        for language, number in ((each, n) for each in ("en", "id") for n in range(IMAGES_A_WORD)):
            levels = (colours + random.integers(-6, 7, colours.shape)).clip(0, 255)
            Image.fromarray(levels.astype(np.uint8)).resize((64, 64)).save(
                data := io.BytesIO(), "JPEG"
            )
            file = folder / language / f"{language}{word}" / f"{number}.jpg"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data.getvalue())
            if language == "id":
                rows.append({"word": f"id{word}", "image": data.getvalue()})
    pq.write_table(pa.Table.from_pylist(rows), folder / "id.parquet")
    shutil.make_archive(str(folder / "id"), "zip", folder / "id")
    (folder / "gold.tsv").write_text("".join(f"id{n}\ten{n}\n" for n in range(words)))
    senses = "".join(f"su{n},en{n},id/id{n}/0.jpg\n" for n in range(words))
    (folder / "sheet.csv").write_text(f"Headword,Gloss,Photo\n{senses}")


def cpu_seconds(checkout: Path, folder: Path) -> Iterator[str]:
    """A dash stands for a command that failed."""
    environment = os.environ | {"PYTHONPATH": str(checkout.resolve())}
    for line in COMMANDS.values():
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [*ENGINE, *shlex.split(line), "--index", "index"]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        yield "-" if done.returncode else f"{sum(after[:2]) - sum(before[:2]):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--beside", type=Path, help="another checkout")
    arguments = parser.parse_args()
    checkouts = {"": Path(__file__).parents[1], ", beside": arguments.beside}
    with tempfile.TemporaryDirectory() as scratch:
        columns = {}
        for words in arguments.words:
            for label, checkout in checkouts.items():
                if checkout:
                    write_inputs(folder := Path(scratch, str(len(columns))), words)
                    columns[f"{words:,} words{label}"] = cpu_seconds(checkout, folder)
        print(f"{machine()}\n\n| CPU s | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
        for name, *cells in zip(COMMANDS, *columns.values(), strict=True):
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
