"""A dictionary under a protocol: the words to ask, the candidates, and the right answers."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from engine.arrays import Ints
from engine.evaluation.protocol import Candidates, Gold, Protocol
from engine.files.dictionary import Dictionary
from engine.pack.language import Language
from engine.store.points import hash_list
from index_config.errors import InputError
from index_config.words import folded, spelling

CHANCE_RATIO = 10


@dataclass(frozen=True)
class Question:
    """A foreign word's slots, one for each spelling, and the slots of its gold translations."""

    word: str
    slots: list[int]
    gold: Ints


@dataclass(frozen=True)
class Task:
    """`translations` holds every word that the protocol keeps, whether indexed or not."""

    translations: dict[str, list[str]]
    questions: list[Question]
    candidates: Ints
    alike_pairs: int
    gold_pairs: int
    shared_image_pairs: int
    trained_words: int


def build_task(
    dictionary: Dictionary,
    source: Language,
    target: Language,
    protocol: Protocol,
    trained: Collection[str] = (),
) -> Task:
    """`trained` holds folded words that are not to be asked. Their translations stay candidates."""
    key: Callable[[str], str] = spelling if protocol.match_case else folded
    sources, targets = (_slots_by(key, side) for side in (source, target))
    pairs = dict.fromkeys((key(word), key(other)) for word, other in dictionary.pairs)
    translations = defaultdict(list)
    for word, other in pairs:
        if protocol.keep_alike or word != other:
            translations[word].append(other)

    unseen = {word: others for word, others in translations.items() if folded(word) not in trained}
    questions, gold_pairs, shared = [], 0, 0
    for word, others in unseen.items():
        gold = [targets[other] for other in others if other in targets]
        if word not in sources or not gold:
            continue
        gold = {Gold.FIRST: gold[:1], Gold.LAST: gold[-1:]}.get(protocol.gold, gold)
        gold_pairs += len(gold)
        images = _images(source, sources[word])
        shared += sum(not images.isdisjoint(_images(target, slots)) for slots in gold)
        answers = map(np.array, gold) if protocol.gold == Gold.EACH else [np.concatenate(gold)]
        questions += [Question(word, sources[word], slots) for slots in answers]

    candidates = target.catalogue.candidates()
    if protocol.candidates == Candidates.DICTIONARY:
        listed = {other for others in translations.values() for other in others}
        candidates = np.unique([slot for other in listed for slot in targets.get(other, ())])
    alike_pairs = sum(word == other for word, other in pairs)
    left_out = len(translations) - len(unseen)
    return Task(unseen, questions, candidates, alike_pairs, gold_pairs, shared, left_out)


def require_overlap(
    dictionary: Dictionary,
    source: Language,
    target: Language,
    protocol: Protocol,
    languages: Callable[[], Iterable[Language]],
) -> None:
    """Refuse a dictionary that fits the index by chance at best, and name the likely cause."""
    pairs = {(folded(word), folded(other)) for word, other in dictionary.pairs}
    unlike = {pair for pair in pairs if protocol.keep_alike or pair[0] != pair[1]}

    def overlap(first: Language, second: Language) -> int:
        return sum(word in first.by_folded and other in second.by_folded for word, other in unlike)

    forwards, backwards = overlap(source, target), overlap(target, source)
    # Read the wrong way round, a large dictionary still has a few pairs that fit by chance.
    if forwards and backwards <= CHANCE_RATIO * forwards + CHANCE_RATIO:
        return
    readings = {"Its columns seem to be the other way round: try `swap`.": backwards}
    for other in languages():
        readings[f"It seems to be for {other.code}: try `source` {other.code}."] = overlap(
            other, target
        )
        readings[f"It seems to be for {other.code}: try `target` {other.code}."] = overlap(
            source, other
        )
    advice = max(readings, key=readings.__getitem__)
    if not unlike:
        advice = "Every pair is spelt alike: try `keep_alike`."
    elif not readings[advice]:
        shares = []
        for column, side in enumerate((source, target)):
            words = {pair[column] for pair in unlike}
            indexed = len(words & side.by_folded.keys())
            shares.append(f"{indexed:,} of its {len(words):,} {side.code} words")
        advice = f"The index has {' and '.join(shares)}. Is it for these languages?"
    fitting = f"Only {forwards}" if forwards else "None"
    raise InputError(f"{fitting} of the {source.code} dictionary's pairs fit the index. {advice}")


def _slots_by(key: Callable[[str], str], language: Language) -> Mapping[str, list[int]]:
    return language.by_folded if key is folded else language.grouped(key)


def _images(language: Language, slots: list[int]) -> set[bytes]:
    return {image for slot in slots for image in hash_list(language.catalogue.hashes(slot))}
