"""The protocol: which words are asked, among which candidates, with which right answers."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from engine.arrays import Ints
from engine.files.dictionary import Dictionary
from engine.search.options import Candidates
from engine.vocabulary import Vocabulary
from index_config.errors import InputError
from index_config.words import folded


@dataclass(frozen=True)
class Question:
    """A foreign word's slots, one for each spelling, and the slots of its gold translations."""

    word: str
    slots: list[int]
    gold: Ints


@dataclass(frozen=True)
class Task:
    questions: list[Question]
    candidates: Ints
    words: int
    alike_pairs: int
    gold_pairs: int
    shared_image_pairs: int


def build_task(
    dictionary: Dictionary, source: Vocabulary, target: Vocabulary, candidates: Candidates
) -> Task:
    pairs = {(folded(word), folded(translation)) for word, translation in dictionary.pairs}
    unlike = sorted(pair for pair in pairs if pair[0] != pair[1])
    sources, targets = source.by_folded, target.by_folded

    gold: dict[str, list[int]] = defaultdict(list)
    indexed = [(word, other) for word, other in unlike if word in sources and other in targets]
    for word, other in indexed:
        gold[word] += targets[other]
    if not gold:
        backwards = any(word in targets and other in sources for word, other in unlike)
        raise InputError(
            f"No pair in the dictionary has both its {source.language} word and its "
            f"{target.language} word in the index, apart from any spelt alike."
            + (" Its columns seem to be the other way round: try --swap." if backwards else "")
        )

    slots = target.pack.candidates()
    if candidates == Candidates.DICTIONARY:
        slots = np.unique([slot for _, other in unlike for slot in targets.get(other, ())])
    return Task(
        questions=[Question(word, sources[word], np.array(gold[word])) for word in gold],
        candidates=slots,
        words=len({word for word, _ in unlike}),
        alike_pairs=len(pairs) - len(unlike),
        gold_pairs=len(indexed),
        shared_image_pairs=sum(
            not _images(source, word).isdisjoint(_images(target, other)) for word, other in indexed
        ),
    )


def _images(vocabulary: Vocabulary, word: str) -> set[bytes]:
    slots = vocabulary.by_folded[word]
    return {row.tobytes() for slot in slots for row in vocabulary.pack.hashes(slot)}
