"""Indexes of real pictures, built from a data folder that docs/benchmarks.md describes."""

import subprocess
import sys
import zipfile
from pathlib import Path

from engine import Index
from engine.evaluation.results import Report
from ingest import Table

KEYWORD_LANGUAGES = ("fr", "id", "ar", "es", "de", "tr")


class RealData:
    """`work` keeps the unpacked pictures and the indexes, so each picture is embedded once."""

    def __init__(self, data: Path, work: Path) -> None:
        self.data, self.work = data, work
        self.ratings = data / "concreteness" / "brysbaert.txt"

    def dictionary(self, language: str) -> Path:
        return self.data / "dictionaries" / "mmid" / f"dict.{language}"

    def keywords(self, *languages: str) -> Index:
        folder, index = self.unpacked("keywords"), Index(self.work / "keywords-index")
        for language in ("en", *languages):
            index.ingest(Table(folder / f"{language}.tsv"), language)
        return index

    def noisy_task(self, good: float, copies: int, seed: int) -> Path:
        """A folder with en.tsv, qaa.tsv and dict.tsv."""
        task = self.work / f"photos-{good}-{copies}-{seed}"
        script = self.data.parent / "tools" / "noisy_photos.py"
        options = [f"--good={good}", f"--copies={copies}", f"--seed={seed}"]
        subprocess.run(
            [sys.executable, script, self.unpacked("photos"), task, *options], check=True
        )
        return task

    def noisy_photos(self, good: float, copies: int, seed: int, *methods: str) -> Report:
        task = self.noisy_task(good, copies, seed)
        # Private-use tags keep every task apart in one index.
        english, foreign = f"en-x-s{seed}", f"qaa-x-s{seed}-g{round(100 * good)}-c{copies}"
        with Index(self.work / "photos-index") as index:
            index.ingest(Table(task / "en.tsv"), english)
            index.ingest(Table(task / "qaa.tsv"), foreign)
            return index.report({foreign: task / "dict.tsv"}, english, methods=methods)

    def unpacked(self, name: str) -> Path:
        if not (self.work / name).exists():
            with zipfile.ZipFile(self.data / f"{name}.zip") as archive:
                archive.extractall(self.work)
        return self.work / name
