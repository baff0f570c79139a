"""What an evaluation returns."""

from dataclasses import dataclass, field
from pathlib import Path

from engine.evaluation.protocol import Protocol
from engine.files.dictionary import SkippedRow


@dataclass(frozen=True)
class Accuracy:
    """Means over `evaluated` words, with a 95% confidence interval under each metric's name."""

    evaluated: int
    mrr: float
    top1: float
    top5: float
    top10: float
    top20: float
    intervals: dict[str, tuple[float, float]]


# For each kind of breakdown, the accuracy of each of its parts.
Breakdowns = dict[str, dict[str, Accuracy]]


@dataclass(frozen=True)
class WordResult:
    """`rank` is that of `found`, the best-placed of `gold`. Both are None if none was ranked."""

    word: str
    gold: tuple[str, ...]
    found: str | None
    rank: float | None
    rank_is_estimate: bool
    predicted: str | None
    score: float | None
    images: int
    concreteness: float | None
    pos: str | None
    mrr: float
    top1: float
    top5: float
    top10: float
    top20: float


@dataclass(frozen=True)
class Comparison:
    """A lead over the system `baseline` on the same words, with a paired, two-sided p-value."""

    baseline: str
    metric: str
    difference: float
    p_value: float


@dataclass(frozen=True)
class Evaluation(Accuracy):
    """One method of one index, or one outside table, on one language.

    `system` names it in tables and comparisons, and `model` is None for an outside table. It
    offered some translation for `answered` of the evaluated words.

    Of the dictionary's `words`, the share `coverage` has images and an indexed translation. Those
    form `gold_pairs`, some of which share an identical image. Another `trained_words` were left
    out, because a model under evaluation learnt from them.
    """

    method: str
    model: str | None
    system: str
    source: str
    target: str
    words: int
    coverage: float
    answered: int
    candidates: int
    gold_pairs: int
    shared_image_pairs: int
    alike_pairs: int
    trained_words: int
    estimated_ranks: int
    skipped_rows: tuple[SkippedRow, ...]
    protocol: Protocol
    comparisons: tuple[Comparison, ...]
    breakdowns: Breakdowns
    word_results: tuple[WordResult, ...] = field(repr=False)


@dataclass(frozen=True)
class Average(Accuracy):
    """One method's mean over a group of languages, each counting equally."""

    method: str
    model: str | None
    system: str
    group: str
    languages: tuple[str, ...]
    words: int
    coverage: float
    answered: int
    protocol: Protocol
    breakdowns: Breakdowns


@dataclass(frozen=True)
class Report:
    """`model` is the first index's. `inputs` are the files that no writer may replace with it."""

    model: str
    concreteness_source: str
    evaluations: tuple[Evaluation, ...]
    averages: tuple[Average, ...]
    inputs: tuple[Path, ...] = field(default=(), compare=False, repr=False)

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(each.model for each in self.evaluations if each.model))
