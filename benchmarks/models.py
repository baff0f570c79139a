"""Each image feature's accuracy and ingest speed on the real photographs."""

import argparse
import shutil
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.measure import machine
from benchmarks.real_data import RealData
from engine import Index
from engine.evaluation.results import Accuracy
from engine.files.dictionary import Dictionary, read_dictionary
from engine.files.table import read_table
from index_config.errors import PictolexError
from ingest import Table

METHODS = ("avgmax", "maxmax", "calibrated")
MODELS = ("colour", "sift", "timm:resnet50.a1_in1k", "default", "accurate")
CODEBOOKS = ("sift:100", "sift", "sift:5000")
# Each file, and whether English comes first in it.
FRENCH = {
    "mmid/dict.fr": False,
    "bergsma500/pictureWords.fr.txt": True,
    "xling.fr-en.tsv": False,
    "muse.en-fr.txt": True,
}
WARMING_ROWS, TIMED_SECONDS = 64, 4


def cell(result: Accuracy) -> str:
    return f"{result.top1:.3f} / {result.top10:.3f} / {result.mrr:.3f}"


class Photographs:
    def __init__(self, real: RealData) -> None:
        self._real, self._task = real, real.noisy_task(0.6, 0, 0)

    def index(self, model: str) -> Index:
        index = Index(self._real.work / "models" / model.replace(":", "-"))
        for language in ("en", "qaa"):
            index.ingest(Table(self._task / f"{language}.tsv"), language, model=model)
        return index

    def accuracy(self, model: str) -> str:
        with self.index(model) as index:
            report = index.report({"qaa": self._task / "dict.tsv"}, methods=METHODS)
        return " | ".join(map(cell, report.evaluations))

    def images_a_second(self, model: str) -> float:
        """The steady rate into a new index, once the model and any codebook are ready."""
        place, marks = self._real.work / "timed", []
        shutil.rmtree(place, ignore_errors=True)
        header, *rows = (self._task / "en.tsv").read_text("utf-8").splitlines(keepends=True)
        (self._task / "warming.tsv").write_text("".join([header, *rows[:WARMING_ROWS]]), "utf-8")

        def mark(stage: str, done: int, total: int | None) -> None:
            if stage == "Ingesting" and done % 64 == 8:
                marks.append((time.perf_counter(), done))
                if marks[-1][0] - marks[0][0] > TIMED_SECONDS:
                    raise PictolexError

        with Index(place) as index, suppress(PictolexError):
            index.ingest(Table(self._task / "warming.tsv"), "en", model=model)
            index.ingest(Table(self._task / "qaa.tsv"), "qaa", progress=mark)
        return (marks[-1][1] - marks[0][1]) / (marks[-1][0] - marks[0][0])

    def with_spelling(self, model: str) -> None:
        """The foreign photographs under the French names that the dictionaries have for them."""
        gold, names = dict(read_dictionary(self._task / "dict.tsv").pairs), {}
        folder = self._real.data / "dictionaries"
        listed = (read_dictionary(folder / name, swap=swap) for name, swap in FRENCH.items())
        for french, english in (pair for each in listed for pair in each.pairs):
            if french.casefold() != english.casefold() and french not in names.values():
                names.setdefault(english, french)
        rows = [row.cells for row in read_table(self._task / "qaa.tsv", ["word", "image"])]
        named = [
            (names[gold[row["word"]]], row["image"]) for row in rows if gold[row["word"]] in names
        ]
        table = self._task / "fr.tsv"
        table.write_text("word\timage\n" + "".join(f"{a}\t{b}\n" for a, b in named), "utf-8")
        dictionary = Dictionary(
            tuple((names[word], word) for word in gold.values() if word in names)
        )
        with self.index(model) as index:
            index.ingest(Table(table), "fr")
            methods = ("calibrated", "edit", "combined")
            results = index.report(
                {"fr": dictionary}, methods=methods, candidates="all"
            ).evaluations
        print(f"\n| Model | Words | {' | '.join(methods)} |\n|---|---|---|---|---|")
        print(f"| `{model}` | {results[0].evaluated} | {' | '.join(map(cell, results))} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="a folder for pictures and indexes, which is kept")
    arguments = parser.parse_args()
    photographs = Photographs(RealData(arguments.data, arguments.work))
    print(f"{machine()}\n\n| Model | {' | '.join(METHODS)} | Images/s |\n|---|---|---|---|---|")
    for model in dict.fromkeys((MODELS[0], *CODEBOOKS, *MODELS)):
        accuracy, speed = photographs.accuracy(model), photographs.images_a_second(model)
        print(f"| `{model}` | {accuracy} | {speed:.0f} |", flush=True)
    photographs.with_spelling("sift")


if __name__ == "__main__":
    main()
