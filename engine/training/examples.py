"""A dictionary's words as training examples: their splits, their signals, and accuracy on them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Doubles, Floats, Ints, least
from engine.evaluation.averages import most_concrete
from engine.evaluation.task import Question, Task
from engine.methods.signals import Scores, Signal
from engine.pack.language import Language
from engine.progress import Progress
from engine.results.training import HeldOut
from engine.search.rescore import Rescorer
from engine.training.accuracy import judged, top_accuracy
from index_config.errors import InputError
from index_config.words import folded, word_hash

# The paper's splits. Its 2,000 test words shrink to a fifth of a small dictionary, which is then
# tested in several folds.
TEST_WORDS, MOST_FOLDS, RERANKER_SHARE, TEXT_SHARE = 2000, 5, 0.35, 0.2
MOST_RERANKER_WORDS, MOST_DEVELOPMENT_WORDS, FEWEST_WORDS = 3000, 1000, 20
EXACT_CANDIDATES, RIVALS_PER_SIGNAL = 64, 20
CONCRETE_PERCENTS = (10, 50, 100)


@dataclass(frozen=True)
class Split:
    """Numbers of examples. Those in none of these are free to train a text scorer."""

    test: Ints
    training: Ints
    development: Ints

    @property
    def used(self) -> Ints:
        return np.concatenate([self.test, self.training, self.development])


def refined(found: Scores | None, candidates: int) -> Floats:
    """A score for each candidate, which is exact for the leading ones."""
    if not found:
        return np.zeros(candidates, np.float32)
    row = np.nan_to_num(found.estimates)
    leaders = least(-row, EXACT_CANDIDATES)
    row[leaders] = np.nan_to_num(found.exact(leaders))
    return row


def words_left(task: Task, trained: Collection[str]) -> int:
    """How many words an evaluation on this task will ask, of a model that learnt from `trained`."""
    return len({each.word for each in task.questions if folded(each.word) not in trained})


class Examples:
    """Words that have images, and a gold translation among `candidates`."""

    def __init__(
        self, source: Language, questions: Iterable[Question], candidates: Ints, needs: str
    ) -> None:
        self._source, self.candidates = source, candidates
        usable = (each for each in questions if np.isin(each.gold, candidates).any())
        self._questions = sorted(usable, key=lambda each: word_hash(each.word))
        self.words = [each.word for each in self._questions]
        if len(self.words) < FEWEST_WORDS:
            raise InputError(
                f"Training needs at least {FEWEST_WORDS} dictionary words that have {needs}, as "
                f"do their translations, and there are {len(self.words)}."
            )
        self.gold = [
            np.searchsorted(candidates, np.intersect1d(each.gold, candidates))
            for each in self._questions
        ]
        self.concreteness = [source.concreteness(each.slots) for each in self._questions]
        self.splits = list(self._splits())

    def scores(self, signal: Signal, progress: Progress) -> dict[int, Floats]:
        """By example, for those that a split uses."""
        numbers = np.unique(np.concatenate([split.used for split in self.splits])).tolist()
        asked = (self._source.asked(self._questions[at].slots) for at in numbers)
        rows = {}
        for at, found in zip(numbers, signal(asked, self.candidates, False), strict=True):
            rows[at] = refined(found, len(self.candidates))
            progress("Scoring", len(rows), len(numbers))
        return rows

    def contenders(self, at: int, signals: Floats) -> Ints:
        """The gold candidates, and then those that some signal ranks highly."""
        columns = [*signals.T, signals.sum(axis=1)]
        rivals = np.concatenate([least(-column, RIVALS_PER_SIGNAL) for column in columns])
        return np.concatenate([self.gold[at], np.setdiff1d(rivals, self.gold[at])])

    def judge(self, at: int, scores: Floats) -> Doubles:
        return judged(Rescorer.known(np.arange(len(scores)), scores), self.gold[at])

    def held_out(self, model: str, results: Sequence[Doubles]) -> HeldOut:
        """`results` covers the test words of each split in turn."""
        tested = np.concatenate([split.test for split in self.splits])
        rated = (
            (self.concreteness[at], self.words[at], result)
            for at, result in zip(tested, results, strict=True)
        )
        parts = most_concrete(rated, CONCRETE_PERCENTS)
        shares = {share: top_accuracy(part) for share, part in parts.items()}
        return HeldOut(**vars(shares["100%"]), model=model, most_concrete=shares)

    def _splits(self) -> Iterator[Split]:
        count = len(self.words)
        tests = np.array_split(np.arange(min(count, TEST_WORDS)), MOST_FOLDS)
        if count > TEST_WORDS:
            tests = np.array_split(np.arange(TEST_WORDS), -(-TEST_WORDS * MOST_FOLDS // count))
        training = min(MOST_RERANKER_WORDS, round(RERANKER_SHARE * count))
        for test in tests:
            rest = np.roll(np.arange(count), -test[0])[len(test) : -round(TEXT_SHARE * count)]
            yield Split(test, rest[:training], rest[training:][:MOST_DEVELOPMENT_WORDS])
