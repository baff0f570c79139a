"""How often glosses are right, beside plain zero-shot CLIP, and whether their confidence holds.

python -m benchmarks.glosses DATA WORK --preset default
"""

import argparse
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.glosses.lists import MISSING, english_without, own_without, with_synonyms
from benchmarks.glosses.samples import Case, Samples, Vectors
from benchmarks.real_data import RealData
from engine.arrays import Floats
from engine.glosses import Glosser, Names, own_names, reads_any_language, shipped_names
from engine.glosses.confidence import SURE
from index_config.models import MODEL_PRESETS
from index_config.words import folded

LANGUAGES = ("fr", "id", "sw")
SEEDS = 3


def accuracy(words: Sequence[str], cases: Sequence[Case], scores: Iterable[Floats]) -> str:
    """Top-1 / top-5. A tie counts against the right name, and a case with none listed is wrong."""
    slots = {folded(word): slot for slot, word in enumerate(words)}
    ranks = np.full(len(cases), len(words))
    for number, (case, row) in enumerate(zip(cases, scores, strict=True)):
        if gold := [slots[name] for name in case.gold if name in slots]:
            ranks[number] = (np.delete(row, gold) >= row[gold].max()).sum()
    return f"{np.mean(ranks < 1):.3f} / {np.mean(ranks < 5):.3f}"


def glossed(glosser: Glosser, cases: Sequence[Case]) -> str:
    return accuracy(glosser.words, cases, glosser.scores_of_each(case.images for case in cases))


def zero_shot(names: Names, cases: Sequence[Case]) -> str:
    means = np.array([case.images.mean(axis=0) for case in cases])
    return accuracy(names.words, cases, means @ names.vectors.T)


def sure_and_right(glossers: Iterable[Glosser], cases: Sequence[Case]) -> str:
    firsts = [
        (best[0].confidence, folded(best[0].word) in case.gold)
        for glosser in glossers
        for case, best in zip(
            cases, glosser.best_of_each((c.images for c in cases), 1), strict=True
        )
    ]
    confidence, right = map(np.array, zip(*firsts, strict=True))
    sure = confidence >= SURE
    return f"{right[sure].sum()} of {sure.sum()} ({confidence.mean():.2f}, {right.mean():.2f})"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--preset", choices=MODEL_PRESETS, default="default")
    parser.add_argument("--photographs", type=int, default=16, help="how many to embed of a word")
    parser.add_argument("--tuning", action="store_true", help="measure on the tuning words")
    args = parser.parse_args()
    english, vectors = shipped_names(args.preset), Vectors(args.preset, args.work)
    samples = Samples(RealData(args.data, args.work), vectors, args.tuning, args.photographs)
    many, listed = min(8, args.photographs), set(map(folded, english.words))
    tasks = {
        "1 photograph": samples.photographs(1, draws=10),
        "3 photographs": samples.photographs(3),
        f"{many} photographs": samples.photographs(many),
        f"{many} photographs, 60% good": samples.photographs(many, 0.6),
        f"{many} photographs, 35% good": samples.photographs(many, 0.35),
        "imagenet-1000": [case for case in samples.imagenet() if listed & set(case.gold)],
        "drawings": [case for case in samples.drawings() if listed & set(case.gold)],
    }

    glosser = Glosser(english)
    unknown = np.zeros_like(english.bias)
    unaided = Glosser(replace(english, usual_picture=unknown, bias=unknown))
    print_row("Top-1 / top-5", "Cases", "Zero-shot", "Gloss", "Gloss, as if not a preset")
    for name, cases in tasks.items():
        figures = zero_shot(english, cases), glossed(glosser, cases), glossed(unaided, cases)
        print_row(name, len(cases), *figures)

    lists = {"English, photographs": tasks["1 photograph"][: len(tasks["3 photographs"])]}
    lists["English, drawings"] = samples.drawings()
    if reads_any_language(vectors.model):
        lists |= {f"{language}, drawings": samples.drawings(language) for language in LANGUAGES}
    print_row("A user's list", "Words", "Zero-shot", "Gloss")
    for name, cases in lists.items():
        own = own_names([case.gold[0] for case in cases], vectors, english)
        alone = Glosser(english, own, offer_english=False)
        print_row(name, len(own), zero_shot(own, cases), glossed(alone, cases))

    print_row(f"Right of those at {SURE} (mean confidence, accuracy), with missing", *MISSING)
    shipped = {name: tasks[name] for name in list(tasks)[:2] + list(tasks)[3:4]}
    shipped |= {name: with_synonyms(tasks[name], english) for name in list(tasks)[5:]}
    for name, cases in (shipped | {f"own list: {k}": each for k, each in lists.items()}).items():
        cells = []
        for share in MISSING:
            glossers = (
                english_without(cases, english, share, seed)
                if name in shipped
                else own_without(cases, english, vectors, share, seed)
                for seed in range(SEEDS if share else 1)
            )
            cells.append(sure_and_right(glossers, cases[: len(tasks["3 photographs"])]))
        print_row(name, *cells)

    sets = [case.images for case in tasks["3 photographs"]][:300]
    start = time.process_time()
    for images in sets:
        glosser.best(images, 5)
    middle = time.process_time()
    list(glosser.best_of_each(sets, 5))
    one, each = (1000 * s / len(sets) for s in (middle - start, time.process_time() - middle))
    print(f"CPU ms a word: {one:.2f} alone, {each:.2f} among many")


if __name__ == "__main__":
    main()
