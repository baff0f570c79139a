"""A dictionary under a protocol: the words to ask, the candidates, and the right answers."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from engine.arrays import Ints
from engine.evaluation.protocol import Candidates, Gold, Protocol
from engine.files.dictionary import Dictionary
from engine.pack.language import Language, Vocabulary
from index_config.errors import InputError
from index_config.languages import named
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
    source: Vocabulary,
    target: Vocabulary,
    protocol: Protocol,
    trained: Collection[str] = (),
) -> Task:
    """`trained` holds folded words that are not to be asked. Their translations stay candidates."""
    (source_names, sources), (target_names, targets) = (
        _found((pair[at] for pair in dictionary.pairs), side, protocol.match_case)
        for at, side in enumerate((source, target))
    )
    pairs = dict.fromkeys(
        (source_names[word], target_names[other]) for word, other in dictionary.pairs
    )
    key = _key(protocol.match_case)
    alike = {
        (source_names[word], target_names[other])
        for word, other in dictionary.pairs
        if key(word) == key(other) or source_names[word] == target_names[other]
    }
    translations = defaultdict(list)
    for word, other in pairs:
        if protocol.keep_alike or (word, other) not in alike:
            translations[word].append(other)

    unseen = {word: others for word, others in translations.items() if folded(word) not in trained}
    questions, gold_pairs, shared = [], 0, 0
    for word, others in unseen.items():
        gold = [targets[other] for other in others if other in targets]
        if word not in sources or not gold:
            continue
        gold = {Gold.FIRST: gold[:1], Gold.LAST: gold[-1:]}.get(protocol.gold, gold)
        gold_pairs += len(gold)
        images = source.pictures(sources[word])
        shared += sum(not images.isdisjoint(target.pictures(slots)) for slots in gold)
        answers = map(np.array, gold) if protocol.gold == Gold.EACH else [np.concatenate(gold)]
        questions += [Question(word, sources[word], slots) for slots in answers]

    candidates = target.all_slots()
    if protocol.candidates == Candidates.DICTIONARY:
        listed = {other for others in translations.values() for other in others}
        candidates = np.unique([slot for other in listed for slot in targets.get(other, ())])
    left_out = len(translations) - len(unseen)
    return Task(unseen, questions, candidates, len(alike), gold_pairs, shared, left_out)


def require_overlap(
    dictionary: Dictionary,
    source: Language,
    target: Vocabulary,
    protocol: Protocol,
    languages: Callable[[], Iterable[Language]],
) -> None:
    """Refuse a dictionary that fits the index by chance at best, and name the likely cause."""
    unlike = {
        (word, other)
        for word, other in dictionary.pairs
        if protocol.keep_alike or folded(word) != folded(other)
    }

    @cache
    def has(language: Vocabulary, word: str) -> bool:
        return bool(language.matching(word))

    def overlap(first: Vocabulary, second: Vocabulary) -> int:
        return sum(has(first, word) and has(second, other) for word, other in unlike)

    forwards, backwards = overlap(source, target), overlap(target, source)
    # Read the wrong way round, a large dictionary still has a few pairs that fit by chance.
    if forwards and backwards <= CHANCE_RATIO * forwards + CHANCE_RATIO:
        return
    readings = {"Its columns seem to be the other way round: try `swap`.": backwards}
    for other in languages():
        seems = f"It seems to be for {named(other.code)}: try"
        readings[f"{seems} `source` {other.code}."] = overlap(other, target)
        readings[f"{seems} `target` {other.code}."] = overlap(source, other)
    advice = max(readings, key=readings.__getitem__)
    if not unlike:
        advice = "Every pair is spelt alike: try `keep_alike`."
    elif not readings[advice]:
        shares = []
        for column, side in enumerate((source, target)):
            words = {pair[column] for pair in unlike}
            indexed = sum(has(side, word) for word in words)
            shares.append(f"{indexed:,} of its {len(words):,} {named(side.code)} words")
        advice = f"The index has {' and '.join(shares)}. Is it for these languages?"
    fitting = f"Only {forwards}" if forwards else "None"
    raise InputError(
        f"{fitting} of the {named(source.code)} dictionary's pairs fit the index. {advice}"
    )


def _key(match_case: bool) -> Callable[[str], str]:
    return spelling if match_case else folded


def _found(
    words: Iterable[str], language: Vocabulary, match_case: bool
) -> tuple[dict[str, str], dict[str, list[int]]]:
    """A name for each of a dictionary's words, and the slots of the names that are indexed.

    Words that find the same slots share a name. It is folded, as stored models and word vectors
    are, unless that would join words that the index tells apart.
    """
    key, indexed = _key(match_case), language.words
    found = {word: tuple(language.matching(word, match_case)) for word in dict.fromkeys(words)}
    names: dict[tuple[int, ...], str] = {}
    slots: dict[str, list[int]] = {}

    def claim(word: str) -> tuple[int, bool]:
        """A spelling that is folded already has the first claim to that name."""
        return len(found[word]), any(indexed[slot] != key(indexed[slot]) for slot in found[word])

    for word in sorted(found, key=claim):
        if (own := found[word]) and own not in names:
            spelt = [indexed[slot] for slot in own]
            whole = len(set(map(key, spelt))) == 1
            name = key(spelt[0] if whole else word)
            names[own] = " / ".join(spelt) if name in slots else name
            slots[names[own]] = list(own)
    return {word: names.get(own) or key(word) for word, own in found.items()}, slots
