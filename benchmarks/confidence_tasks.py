"""Translation tasks of many shapes, from real pictures, with some right answers taken away."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

import numpy as np

from engine.arrays import Halves
from engine.pack.language import Language
from engine.pack.pack import open_pack
from engine.pack.publish import publish
from engine.store.points import Points, texts
from index_config.words import folded, word_hash

Vocabulary = Mapping[str, Halves]
Gold = Mapping[str, set[str]]
MISSING = (0.0, 0.5, 0.8)
MOST_ASKED = 150


@dataclass(frozen=True)
class Task:
    """`gold` has the folded right answers of the words to ask, whether or not `target` has them.

    With no `code`, the source's words are translated one by one, as pictures of no language.
    """

    shape: str
    missing: float
    source: Vocabulary
    target: Vocabulary
    gold: Gold
    code: str | None = "qaa"


def is_for_fitting(english: str) -> bool:
    """Half of the meanings are fitted on, and the other half are reported."""
    return word_hash(english) % 2 == 1


def photographs(
    photos: Vocabulary, random: np.random.Generator, good: float, foreign: int, native: int
) -> tuple[Vocabulary, Vocabulary, Gold]:
    """Each word's photographs are split between two languages, and some swapped for others'."""
    shuffled = [random.permutation(images) for images in photos.values()]

    def side(start: int, count: int, good: float) -> list[Halves]:
        own = np.array([images[start::2][:count] for images in shuffled])
        strays = random.permutation(own.reshape(-1, own.shape[2])).reshape(own.shape)
        return list(np.where(random.random((*own.shape[:2], 1)) < good, own, strays))

    names = [f"w{number}" for number in range(len(photos))]
    return (
        dict(zip(names, side(1, foreign, good), strict=True)),
        dict(zip(photos, side(0, native, 1 if good == 1 else 0.85), strict=True)),
        {name: {folded(word)} for name, word in zip(names, photos, strict=True)},
    )


def cut(
    shape: str,
    whole: tuple[Vocabulary, Vocabulary, Gold],
    random: np.random.Generator,
    sources: int | None = None,
    targets: int | None = None,
    code: str | None = "qaa",
) -> Iterator[Task]:
    """A task for each share of `MISSING`, with at most this many words a side."""
    source, target, gold = whole

    def sample(first: Sequence[str], rest: Sequence[str], count: int | None) -> list[str]:
        others = sorted(set(rest) - set(first))
        return [*first, *random.permutation(others).tolist()][:count]

    most = min(MOST_ASKED, sources or MOST_ASKED, targets or MOST_ASKED)
    asked = sample([], list(gold), most)
    foreign = {word: source[word] for word in sample(asked, list(source), sources)}
    right = set().union(*(gold[word] for word in asked))
    # Every word that has an answer may lose it, and not just those that are asked.
    chances = dict(zip(sorted(gold), random.random(len(gold)), strict=True))
    for missing in MISSING:
        gone = set().union(*(gold[word] for word in gold if chances[word] < missing))
        left = [word for word in target if folded(word) not in gone]
        native = sample([word for word in left if folded(word) in right], left, targets)
        kept = {word: target[word] for word in native}
        yield Task(shape, missing, foreign, kept, {word: gold[word] for word in asked}, code)


def photograph_tasks(photos: Vocabulary, seed: int) -> Iterator[Task]:
    random = np.random.default_rng(seed)
    shapes = {
        "8 a word, 60% good": (0.6, 8, 8),
        "8 a word, 35% good": (0.35, 8, 8),
        "8 a word": (1, 8, 8),
        "3 a word": (1, 3, 3),
        "1 a word": (1, 1, 1),
        "1 against 8": (1, 1, 8),
    }
    for name, shape in shapes.items():
        yield from cut(f"photographs, {name}", photographs(photos, random, *shape), random)
    # Here most target words belong to no source word, which could have claimed them.
    for shape, sources, targets in (
        ((0.6, 8, 8), 60, None),
        ((1, 3, 3), 30, 60),
        ((1, 8, 8), 40, None),
    ):
        whole = photographs(photos, random, *shape)
        yield from cut("photographs, 30 to 60 source words", whole, random, sources, targets)
    for sources, shape in ((3, (1, 3, 8)), (5, (0.6, 8, 8)), (8, (1, 1, 3)), (12, (1, 3, 3))):
        whole = photographs(photos, random, *shape)
        yield from cut("photographs, 3 to 12 source words", whole, random, sources)
    for shape in ((1, 3, 8), (1, 1, 3), (0.6, 8, 8)):
        whole = photographs(photos, random, *shape)
        yield from cut("photographs, no source language", whole, random, 40, code=None)


def model_tasks(photos: Vocabulary, model: str, seed: int) -> Iterator[Task]:
    """From four photographs a word, which even a slow model soon embeds."""
    random = np.random.default_rng(seed)
    for count, sources in ((1, None), (2, None), (2, 40)):
        whole = photographs(photos, random, 1, count, count)
        yield from cut(f"model {model} on photographs", whole, random, sources)


def keyword_tasks(
    whole: tuple[Vocabulary, Vocabulary, Gold], code: str, seed: int
) -> Iterator[Task]:
    random = np.random.default_rng(seed)
    yield from cut("keywords, all English words", whole, random, 1000, code=code)
    yield from cut("keywords, 400 English words", whole, random, 150, 400, code)
    yield from cut("keywords, 40 English words", whole, random, 40, 40, code)
    yield from cut("keywords, 10 source words", whole, random, 10, 400, code)
    yield from cut("keywords, no source language", whole, random, 40, 400, None)
    yield from cut("keywords, all words of both languages", whole, random, code=code)


def vocabulary_of(language: Language) -> Vocabulary:
    pack = language.catalogue
    return {word: pack.vectors(slot) for word, slot in sorted(pack.slots.items())}


def language_of(code: str, words: Vocabulary, scratch: Path) -> Language:
    """A pack with no collection behind it, which is all that a scan needs."""
    owners = [word for word in sorted(words) for _ in words[word]]
    numbers = np.arange(len(owners))
    points = Points(
        ids=numbers.astype(np.uint64),
        words=texts(owners),
        vectors=np.concatenate([words[word] for word in sorted(words)]),
        hashes=np.column_stack([numbers, numbers]).view(np.uint8),
        ranks=numbers,
        origins=texts(owners),
        concreteness=np.full(len(owners), 3.0),
    )
    publish(folder := Path(mkdtemp(dir=scratch)), None, (), [points])
    pack = open_pack(folder)
    assert pack
    return Language(code, pack)
