"""Lists from which right names are missing, for judging confidence."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks.glosses.samples import Case, Vectors
from engine.glosses import Glosser, Names, own_names
from index_config.words import folded

MISSING = (0, 0.5, 0.8)
# A weaker link is by a rare sense of either name.
LEAST_KIND = 0.5


def unaided(english: Names) -> Names:
    """The list as a model that is no preset has it, knowing nothing of pictures."""
    zeros = np.zeros_like(english.bias)
    return replace(
        english, usual_picture=zeros, bias=zeros, damping=english.damping[:0], preset=None
    )


def with_synonyms(cases: Sequence[Case], english: Names) -> list[Case]:
    """The cases that the list can name, with the list's synonyms counted right too."""
    words = list(map(folded, english.words))
    alike = {word: [word] for word in words}
    for one, other in english.synonyms.tolist():
        alike[words[one]].append(words[other])
    golds = [[each for name in case.gold for each in alike.get(name, ())] for case in cases]
    return [Case(c.images, tuple(gold)) for c, gold in zip(cases, golds, strict=True) if gold]


def english_without(
    cases: Sequence[Case], english: Names, share: float, seed: int, concepts: bool = True
) -> Glosser:
    """The English list, less the concepts of a share of the words, or less only their names."""
    gone = {name for gold in _some(cases, share, seed) for name in gold}
    if concepts:
        gone = concept(gone, english)
    return Glosser(english.only(np.array([folded(word) not in gone for word in english.words])))


def concept(names: set[str], english: Names) -> set[str]:
    """The names with their synonyms, the phrases that they are in, and their kinds at any depth."""
    words = list(map(folded, english.words))
    found = names | {words[b] for a, b in english.synonyms.tolist() if words[a] in names}
    found |= {word for word in words if not names.isdisjoint(word.split())}
    kinds = defaultdict(set)
    for narrower, broader in english.broader[english.broader_weights >= LEAST_KIND].tolist():
        kinds[words[broader]].add(words[narrower])
    new = names
    while new := set().union(*map(kinds.pop, new & kinds.keys())):
        found |= new
    return found


def own_without(
    cases: Sequence[Case], english: Names, vectors: Vectors, share: float, seed: int
) -> Glosser:
    """A user's list of one right name for each word, less a share of them."""
    gone = _some(cases, share, seed)
    words = [case.gold[0] for case in cases if case.gold not in gone]
    return Glosser(english, own_names(words, vectors, english), offer_english=False)


def _some(cases: Sequence[Case], share: float, seed: int) -> set[tuple[str, ...]]:
    golds = sorted({case.gold for case in cases})
    return set(random.Random(seed).sample(golds, round(share * len(golds))))
