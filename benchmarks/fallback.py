"""Glosses beside a picture method: `python -m benchmarks.fallback DATA WORK [--fit]`.

Real photographs are translated into English that has pictures of few of them, and the keywords into
English that has pictures of them all. The fit sees the Indonesian keywords and every other
photographed word. The report is of the French keywords and the other words.
"""

import argparse
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.real_data import RealData
from engine import Index
from engine.arrays import Floats
from engine.files.dictionary import read_dictionary
from engine.lookup.fallback import FEATURES, Fallback
from engine.methods.registry import GLOSS
from engine.progress import silent
from engine.results.lookups import Lookup
from index_config.words import folded
from ingest import Folder, Vectors
from ingest.demo.pack import DemoPack
from ingest.sources.demo import Demo

PHOTOGRAPHS = "qab"


@dataclass(frozen=True)
class Task:
    name: str
    index: Index
    source: str
    target: str
    gold: Mapping[str, set[str]]

    def lookups(self, glosses: bool) -> list[Lookup]:
        found = self.index.translate_many(self.gold, self.source, self.target, glosses=glosses)
        return [each for each in found if isinstance(each, Lookup)]


def vectors_of(index: Index, lang: str) -> dict[str, Floats]:
    language = index._reader.language(lang)
    return {word: language.images([slot]) for word, slot in sorted(language.slots.items())}


def photographs(real: RealData) -> dict[str, Floats]:
    with Index(real.work / "photos-index") as index:
        index.ingest(Folder(real.unpacked("photos")), PHOTOGRAPHS)
        return vectors_of(index, PHOTOGRAPHS)


def add(index: Index, lang: str, words: Mapping[str, Floats]) -> None:
    rows = [(word, vector) for word, vectors in words.items() for vector in vectors]
    with TemporaryDirectory() as scratch:
        table = pa.table({"word": [word for word, _ in rows], "vector": [row for _, row in rows]})
        pq.write_table(table, file := Path(scratch, "vectors.parquet"))
        index.ingest(Vectors(file), lang, model="default")


def gold_of(file: Path) -> dict[str, set[str]]:
    gold: dict[str, set[str]] = {}
    for word, translation in read_dictionary(file).pairs:
        gold.setdefault(word, set()).add(folded(translation))
    return gold


def tasks(real: RealData, fitting: bool) -> Iterator[Task]:
    code = "id" if fitting else "fr"
    keywords, photos = real.keywords(code), photographs(real)
    foreign, english = set(keywords.words(code)), set(keywords.words("en"))
    gold = gold_of(real.dictionary(code))
    gold = {w: own for w, own in gold.items() if w in foreign and (own & english) - {w}}
    yield Task("keywords", keywords, code, "en", dict(sorted(gold.items())[:: 1 + 2 * fitting]))

    index = Index(real.work / "fallback-index")
    if not (real.work / "fallback-index").exists():
        pack = DemoPack()
        index.ingest(Demo(pack, pack.concepts(False), "en"), "en")
        add(index, "en-x-keywords", vectors_of(keywords, "en"))
        half = [word for number, word in enumerate(photos) if number % 4 < 2]
        add(index, "en-x-photos", {word: photos[word][8:12] for word in half})
        for count in (1, 3):
            add(index, f"qaa-x-{count}", {word: own[:count] for word, own in photos.items()})
    gold = gold_of(real.data / "glosses" / "photos.tsv")
    gold = {word: gold[word] for word in list(photos)[int(fitting) :: 2] if word in gold}
    targets = {
        "en": "the demo's drawings",
        "en-x-keywords": "the keywords' drawings",
        "en-x-photos": "photographs of half of the words",
    }
    for target, name in targets.items():
        for count in (1, 3):
            yield Task(f"{count} against {name}", index, f"qaa-x-{count}", target, gold)


def fit(real: RealData) -> None:
    from sklearn.linear_model import LogisticRegression

    rows, right = [], []
    for task in tasks(real, fitting=True):
        reader = task.index._reader
        source, target = reader.language(task.source), reader.language(task.target)
        fallback = Fallback(GLOSS.listed(reader, task.target, silent), target, 1, None)
        unsure = [each for each in task.lookups(False) if each.translations[0].doubtful]
        words = [source.asked(source.find(each.word)) for each in unsure]
        judged = fallback.judged(words, [each.translations for each in unsure])
        for each, (glosses, features) in zip(unsure, judged, strict=True):
            rows.append(features)
            right.append(folded(glosses[0].word) in task.gold[each.word])
    weights = LogisticRegression(C=3, fit_intercept=False).fit(rows, right).coef_[0]
    print(dict(zip(FEATURES, weights.round(2).tolist(), strict=True)))


def report(real: RealData) -> None:
    print(
        "| | words | pictures alone | with glosses | led by a gloss: right, expected | from 0.7 |"
    )
    print("|---|---|---|---|---|---|")
    for task in tasks(real, fitting=False):
        found = task.lookups(True)
        alone, right = (
            np.array([folded(getattr(e, kind)[0].word) in task.gold[e.word] for e in found])
            for kind in ("translations", "offered")
        )
        led = np.array([each.offered[0].gloss for each in found])
        confidence = np.array([each.offered[0].confidence for each in found])
        sure = np.array([not each.offered[0].doubtful for each in found])
        print(
            f"| {task.name} | {len(found)} | {alone.mean():.3f} | {right.mean():.3f} | "
            f"{right[led].sum()} of {led.sum()}, {confidence[led].sum():.0f} | "
            f"{right[sure].sum()} of {sure.sum()} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--fit", action="store_true", help="print new weights")
    arguments = parser.parse_args()
    (fit if arguments.fit else report)(RealData(arguments.data, arguments.work))


if __name__ == "__main__":
    main()
