"""How often glosses are right, beside plain zero-shot CLIP, and whether their confidence holds.

python -m benchmarks.glosses DATA WORK --preset default
"""

import argparse
import time
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.glosses.lists import MISSING, english_without, own_without, unaided, with_synonyms
from benchmarks.glosses.samples import Case, Samples, Vectors
from benchmarks.glosses.sureness import BANDS, firsts
from benchmarks.real_data import RealData
from engine.arrays import Floats
from engine.glosses import Glosser, Names, own_names, reads_any_language, shipped_names
from index_config.models import MODEL_PRESETS
from index_config.words import folded

LANGUAGES = ("fr", "id", "sw")
SEEDS, MOST_CASES = range(2), 870

Tasks = dict[str, list[Case]]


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


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_confidence(english: Names, samples: Samples, tasks: Tasks, lists: Tasks) -> None:
    heading = "At 0.7 or more: right / coverage / share of all, or of the unanswerable"
    tasks = {name: with_synonyms(cases, english)[:MOST_CASES] for name, cases in tasks.items()}
    glosser, other = Glosser(english), Glosser(unaided(english))
    whole = {name: firsts([glosser], cases) for name, cases in tasks.items()}
    gaps = [(share, concepts) for concepts in (True, False) for share in MISSING[1:]]
    titles = [f"{share:.0%} of {'concepts' if concepts else 'names'}" for share, concepts in gaps]
    print_row(heading, "None missing", *titles, "None, as if not a preset")
    for name, cases in tasks.items():
        cells = [
            firsts((english_without(cases, english, share, n, concepts) for n in SEEDS), cases)
            for share, concepts in gaps
        ]
        cells = [whole[name], *cells, firsts([other], cases)]
        print_row(name, *(cell.summary() for cell in cells))

    print_row(f"A user's list. {heading}", *(f"{share:.0%} missing" for share in MISSING))
    for name, cases in lists.items():
        cells = [
            firsts((own_without(cases, english, samples.vectors, share, n) for n in SEEDS), cases)
            for share in MISSING
        ]
        print_row(name, *(cell.summary() for cell in cells))

    print_row("Confidence / right (cases)", *(f"{low} to {high}" for low, high in pairwise(BANDS)))
    for name, found in whole.items():
        print_row(name, *found.reliability())

    nothing = {f"{count} unrelated photographs": samples.unrelated(count) for count in (2, 3, 8)}
    nothing |= {f"{kind} (synthetic)": samples.synthetic(kind) for kind in ("blank", "noise")}
    nothing["3 unrelated drawings"] = samples.unrelated(3, drawn=True)
    nothing["abstract keywords"] = samples.abstract()
    own = own_without(tasks["3 photographs"], english, samples.vectors, 0, 0)
    print_row("No one thing: at 0.7 or more", "Cases", "English", "As if not a preset", "A user's")
    for name, cases in nothing.items():
        counts = (firsts([each], cases).is_sure.sum() for each in (glosser, other, own))
        print_row(name, len(cases), *counts)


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
    other = Glosser(unaided(english))
    print_row("Top-1 / top-5", "Cases", "Zero-shot", "Gloss", "Gloss, as if not a preset")
    for name, cases in tasks.items():
        figures = zero_shot(english, cases), glossed(glosser, cases), glossed(other, cases)
        print_row(name, len(cases), *figures)

    lists = {"English, 1 photograph": tasks["1 photograph"][: len(tasks["3 photographs"])]}
    lists["English, 3 photographs"] = tasks["3 photographs"]
    lists["English, drawings"] = samples.drawings()
    if reads_any_language(vectors.model):
        lists |= {f"{language}, drawings": samples.drawings(language) for language in LANGUAGES}
    print_row("A user's list", "Words", "Zero-shot", "Gloss")
    for name, cases in lists.items():
        own = own_names([case.gold[0] for case in cases], vectors, english)
        alone = Glosser(english, own, offer_english=False)
        print_row(name, len(own), zero_shot(own, cases), glossed(alone, cases))

    print_confidence(english, samples, tasks, lists)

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
