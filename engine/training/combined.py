"""Learning how much each signal of a combination should count."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from engine.arrays import Doubles, Floats, Ints
from engine.evaluation.task import Task
from engine.methods.combined import Combination
from engine.methods.fusion import weighted
from engine.methods.signals import Signal
from engine.pack.language import Language
from engine.progress import Progress
from engine.results.training import CombinationTraining
from engine.training.examples import Examples, words_left
from index_config.words import folded

DECAY, LEAST_WEIGHT = 1e-3, 1e-6


def judge_combination(
    model: Combination,
    learn: bool,
    task: Task,
    source: Language,
    signals: Sequence[Signal],
    progress: Progress,
) -> tuple[Combination, CombinationTraining]:
    """Held-out accuracy of each signal and of their sum. Learnt weights are the first fold's."""
    examples = Examples(source, task.questions, task.candidates, "images")
    columns = [examples.scores(signal, progress) for signal in signals]
    tables = {
        at: np.column_stack([column.pop(at) for column in columns]) for at in list(columns[0])
    }
    seen = [np.concatenate([split.training, split.development]) for split in examples.splits]
    weights = [_learn(examples, tables, words) if learn else model.weights for words in seen]
    if learn:
        trained = sorted({folded(examples.words[at]) for at in seen[0]})
        model = replace(model, weights=weights[0], trained_words=trained)

    alone = zip(("images", "edit", *model.indexes), np.eye(len(signals)).tolist(), strict=True)
    contestants = {name: [own] * len(seen) for name, own in alone} | {"combined": weights}
    results = [
        examples.held_out(
            name,
            [
                examples.judge(at, weighted(own).score(tables[at]))
                for split, own in zip(examples.splits, by_fold, strict=True)
                for at in split.test
            ],
        )
        for name, by_fold in contestants.items()
    ]
    left = words_left(task, set(model.trained_words))
    return model, CombinationTraining(tuple(model.weights), learn, tuple(results), left)


def _learn(examples: Examples, tables: Mapping[int, Floats], words: Ints) -> Sequence[float]:
    """The weights under which a softmax over candidates most favours gold ones. They sum to 1."""
    chosen = [tables[at][examples.contenders(at, tables[at])] for at in words]
    rows = np.zeros((len(chosen), max(map(len, chosen)), chosen[0].shape[1]))
    present, gold = np.full(rows.shape[:2], -np.inf), np.zeros(rows.shape[:2], bool)
    for word, (at, own) in enumerate(zip(words, chosen, strict=True)):
        rows[word, : len(own)], present[word, : len(own)] = own, 0
        gold[word, : len(examples.gold[at])] = True

    def loss(weights: Doubles) -> tuple[float, Doubles]:
        shares = softmax(rows @ weights + present, axis=1) + 1e-300
        right = (shares * gold).sum(axis=1, keepdims=True)
        slope = np.einsum("wc,wcs->s", shares - shares * gold / right, rows) / len(rows)
        return DECAY * weights @ weights / 2 - np.log(right).mean(), slope + DECAY * weights

    start = np.ones(rows.shape[2])
    best = minimize(loss, start, jac=True, bounds=[(LEAST_WEIGHT, None)] * len(start)).x
    return [round(float(weight), 4) for weight in best / best.sum()]
