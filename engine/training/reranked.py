"""Training the reranker of Hewitt et al. (2018), and comparing it with text alone."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import log_softmax, logsumexp

from engine.arrays import Doubles, Floats, Ints, Mask, least
from engine.evaluation.task import Task
from engine.files.pair_scores import read_pair_scores
from engine.methods.base import Pair
from engine.methods.confidence import RIVALS
from engine.methods.reranked import Reranker, inputs_of, rerank
from engine.methods.signals import Signal
from engine.methods.word_vectors import ListedScores, TextScorer
from engine.pack.language import Language
from engine.perceptron import Perceptron
from engine.results.training import RerankTraining
from engine.training.examples import Examples, Split, words_left
from engine.training.perceptron import fit_perceptron
from engine.training.vector_maps import Mapper, Spaces
from index_config.errors import InputError
from index_config.words import folded

TEXT, IMAGES = "txt", "img"
INPUTS = {"txt+img": 2, "txt+img+cnc": 3}
HIDDEN_UNITS, DECAY, ITERATIONS = 4, 8.0, 60
# Wrong pairs far outnumber right ones, which would leave the right ones too little say.
RIGHT_PAIRS, WRONG_PAIRS = 2000, 6000
TEMPERATURES = np.geomspace(0.01, 1, 21)


@dataclass(frozen=True)
class _Text:
    """A scorer for the examples, the words it learnt from, and a way to extend it to all words."""

    scorer: TextScorer
    seeds: Collection[str]
    whole: Callable[[], TextScorer]


class TextSource:
    """Two vector files, from which scorers are learnt, or a table that is one already."""

    def __init__(
        self,
        files: Sequence[Path],
        task: Task,
        source: Language,
        target: Language,
        encoding: str,
    ) -> None:
        self._translations = {
            word: [other for other in others if " " not in other]
            for word, others in task.translations.items()
            if " " not in word
        }
        self._basis: Spaces | ListedScores
        if len(files) == 1:
            self._basis = ListedScores.of(read_pair_scores(files[0], encoding))
            self.sources: Collection[str] = self._basis.sources
            self.targets: Collection[str] = target.by_folded
            return
        natives = [other for others in task.translations.values() for other in others]
        self._basis = Spaces.read(
            files,
            [*task.translations, *source.catalogue.slots],
            [*natives, *target.catalogue.slots],
            (source.code, target.code),
        )
        self.sources = self._basis.sources
        self.targets = dict.fromkeys(self._basis.offered(target.by_folded))

    def rivals(self, words: Sequence[str], candidates: Sequence[str]) -> list[_Text]:
        """Scorers for these words that have not learnt from any of them."""
        basis = self._basis
        if isinstance(basis, ListedScores):
            return [_Text(basis, (), lambda: basis)]
        unseen = set(words)
        seeds = {
            word: others
            for word, others in self._translations.items()
            if word not in unseen and word in self.sources
        }
        usual = list(dict.fromkeys(map(folded, candidates)))

        def fitted(mapper: Mapper) -> _Text:
            matrix = basis.fit(mapper, seeds)

            def scorer(sources: Collection[str], others: Collection[str] = ()) -> TextScorer:
                targets = list(dict.fromkeys([*usual, *others]))
                return basis.scorer(mapper, matrix, list(sources), targets, len(usual))

            return _Text(scorer(words), seeds, lambda: scorer(self.sources, self.targets))

        return list(map(fitted, Mapper))


class _Fold:
    """Everything that is learnt without the split's test words."""

    def __init__(
        self,
        examples: Examples,
        split: Split,
        names: Sequence[str],
        texts: TextSource,
        images: Mapping[int, Floats],
    ) -> None:
        self._examples, self._images, self.split = examples, images, split
        rivals = texts.rivals([examples.words[at] for at in split.used], names)
        columns = rivals[0].scorer.columns(names)

        def by_text(text: _Text, at: int) -> Floats:
            return text.scorer.scores(examples.words[at], columns)

        self.text = max(rivals, key=lambda text: self._merit(lambda at: by_text(text, at)))
        self._texts = {at: by_text(self.text, at) for at in split.used.tolist()}
        inputs, right = zip(*map(self._pairs, split.training.tolist()), strict=True)
        self.perceptrons = {
            name: _fit(np.concatenate(inputs), np.concatenate(right), used)
            for name, used in INPUTS.items()
        }

    def tested(self, model: str) -> list[Doubles]:
        return [self._examples.judge(at, self._scores(model, at)) for at in self.split.test]

    def best(self) -> tuple[str, Perceptron, float]:
        """The better perceptron on the development words, and the temperature that fits them."""
        name = max(INPUTS, key=lambda name: self._merit(lambda at: self._scores(name, at)))
        likelihoods = np.zeros(len(TEMPERATURES))
        for at in self.split.development:
            scores = self._scores(name, at)
            leaders: Ints = least(-scores, RIVALS)
            if (gold := np.isin(leaders, self._examples.gold[at])).any():
                shares = log_softmax(scores[leaders, None] / TEMPERATURES, axis=0)
                likelihoods += logsumexp(shares[gold], axis=0)
        return name, self.perceptrons[name], float(TEMPERATURES[likelihoods.argmax()])

    def _scores(self, model: str, at: int) -> Floats:
        if model in INPUTS:
            concreteness = self._examples.concreteness[at]
            return rerank(self.perceptrons[model], concreteness, self._signals(at))
        return (self._texts if model == TEXT else self._images)[at]

    def _signals(self, at: int) -> Floats:
        return np.column_stack([self._texts[at], self._images[at]])

    def _pairs(self, at: int) -> tuple[Floats, Mask]:
        signals = self._signals(at)
        chosen = self._examples.contenders(at, signals)
        right = np.arange(len(chosen)) < len(self._examples.gold[at])
        return inputs_of(self._examples.concreteness[at], signals[chosen]), right

    def _merit(self, scores: Callable[[int], Floats]) -> float:
        return sum(float(self._examples.judge(at, scores(at))[0]) for at in self.split.development)


def _fit(inputs: Floats, right: Mask, used: int) -> Perceptron:
    """The paper's reranker, fitted to +1 and -1. It ignores all but the first `used` inputs."""
    random = np.random.default_rng(0)
    chosen = np.concatenate(
        [
            np.resize(random.permutation(np.flatnonzero(pool)), count)
            for pool, count in ((right, RIGHT_PAIRS), (~right, WRONG_PAIRS))
        ]
    )
    scale = inputs.std(axis=0).clip(min=1e-6)
    scale[used:] = np.inf
    labels = np.where(right[chosen], 1, -1).astype(np.float32)
    return fit_perceptron(inputs[chosen], labels, scale, HIDDEN_UNITS, DECAY, ITERATIONS)


def train_reranker(
    pair: Pair, task: Task, texts: TextSource, images: Signal
) -> tuple[Reranker, RerankTraining]:
    """The model that is returned is the first fold's, so its test words are left to evaluate on."""
    source, target, progress = pair.source, pair.target, pair.progress
    words = target.catalogue.words
    candidates = task.candidates[[folded(words[slot]) in texts.targets for slot in task.candidates]]
    questions = (each for each in task.questions if each.word in texts.sources)
    examples = Examples(source, questions, candidates, "both images and a text score")
    if len(candidates) < RIVALS:
        raise InputError(f"Training needs at least {RIVALS} candidates, not {len(candidates)}.")
    names, image_scores = [words[slot] for slot in candidates], examples.scores(images, progress)

    judged: dict[str, list[Doubles]] = defaultdict(list)
    first, scorers = None, list[str]()
    for done, split in enumerate(examples.splits):
        progress("Training", done, len(examples.splits))
        fold = _Fold(examples, split, names, texts, image_scores)
        for model in (IMAGES, TEXT, *INPUTS):
            judged[model] += fold.tested(model)
        first, scorers = first or fold, [*scorers, fold.text.scorer.name]
    assert first
    stored, perceptron, temperature = first.best()
    seen = {examples.words[at] for at in np.setdiff1d(first.split.used, first.split.test)}
    reranker = Reranker(
        first.text.whole(), perceptron, temperature, sorted({*seen, *first.text.seeds})
    )
    progress("Training", len(scorers), len(scorers))
    images_alone, *models = (examples.held_out(model, rows) for model, rows in judged.items())
    return reranker, RerankTraining(
        source=source.code,
        target=target.code,
        candidates=len(candidates),
        text_scorers=tuple(scorers),
        models=tuple(models),
        images_alone=images_alone,
        stored=stored,
        words_left=words_left(task, set(reranker.trained_words)),
    )
