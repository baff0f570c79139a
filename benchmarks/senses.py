"""How well words are split into senses: `python -m benchmarks.senses DATA WORK`.

The photographs are real, and the words that mix them are made up. The bars in
engine/lookup/senses.py were chosen on every other photographed word, and this reports the rest.
"""

import argparse
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from benchmarks.fallback import PHOTOGRAPHS, photographs
from benchmarks.real_data import RealData
from engine import Index
from engine.arrays import Floats
from engine.lookup.senses import Likeness, by_strangers, group, likeness_in

# How many photographs a word has of each thing.
CASES = {
    "one thing, 2 photographs": [2],
    "one thing, 4": [4],
    "one thing, 16": [16],
    "one thing, 5, and 3 unrelated": [5, 1, 1, 1],
    "two things, 1 and 1": [1, 1],
    "two things, 3 and 1": [3, 1],
    "two things, 3 and 3": [3, 3],
    "two things, 8 and 8": [8, 8],
    "3 unrelated": [1] * 3,
    "8 unrelated": [1] * 8,
}


def outcomes(
    photos: Mapping[str, Floats], sizes: list[int], likeness: Likeness | None
) -> Iterator[bool]:
    """For each word, whether every thing and nothing else got a sense, led by a picture of it."""
    random, words = np.random.default_rng(0), list(photos)[1::2]
    things = [at for at, size in enumerate(sizes) if size > 1 or len(sizes) == 2]
    for word in words:
        others = random.choice([each for each in words if each != word], len(sizes) - 1, False)
        sets = [photos[each] for each in (word, *others)]
        vectors = [random.permutation(own)[:size] for own, size in zip(sets, sizes, strict=True)]
        owners = np.repeat(np.arange(len(sizes)), list(map(len, vectors)))
        senses, _ = group(np.concatenate(vectors), likeness)
        yield sorted(owners[rows[0]] for rows in senses) == things


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    photos = photographs(RealData(arguments.data, arguments.work))
    reader = Index(arguments.work / "photos-index")._reader
    ways = likeness_in(reader, None), by_strangers([reader.language(PHOTOGRAPHS)])
    print("| Grouped rightly | by names, as with a preset | by vectors alone |\n|---|---|---|")
    for name, sizes in CASES.items():
        shares = (f"{np.mean(list(outcomes(photos, sizes, way))):.2f}" for way in ways)
        print(f"| {name} | {' | '.join(shares)} |")


if __name__ == "__main__":
    main()
