"""A report as tables of text, for the terminal, LaTeX and HTML alike."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.evaluation.averages import grouped
from engine.evaluation.protocol import Breakdown, Metric
from engine.evaluation.results import Accuracy, Average, Evaluation, Report
from index_config.languages import named

_TITLES = {
    Breakdown.POS: "by part of speech (words in brackets)",
    Breakdown.CONCRETENESS: "on the most concrete share of foreign words",
    Breakdown.IMAGES: "by the most images a word may use, on both sides",
    Breakdown.CANDIDATES: "by candidate set",
}
MOST_TAGS = 6
_TABULATED_SHARES = ("10%", "25%", "50%", "75%", "100%")


@dataclass(frozen=True)
class Table:
    """The first `text_columns` columns hold names, and the others figures."""

    name: str
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 2


def label(result: Evaluation | Average) -> str:
    return result.source if isinstance(result, Evaluation) else f"mean of {result.group}"


def models_line(report: Report) -> str:
    return f"Model{'s' * (len(report.models) > 1)}: {', '.join(report.models)}"


def tables(report: Report, metric: Metric = Metric.TOP10) -> Iterator[Table]:
    """`metric` is the one that the breakdowns show."""
    results: list[Evaluation | Average] = [*report.evaluations, *report.averages]
    labels = [each.label for each in Metric]
    has_outside = any(each.model is None for each in results)
    yield Table(
        "accuracy",
        f"Accuracy into {named(report.evaluations[0].target)}",
        ("from", "method", "words", *["answered"] * has_outside, "coverage", *labels),
        [
            (
                label(each),
                each.system,
                f"{each.evaluated:,}",
                *[f"{each.answered:,}"] * has_outside,
                f"{each.coverage:.1%}",
                *(f"{getattr(each, name):.3f}" for name in Metric),
            )
            for each in results
        ],
    )
    yield Table(
        "intervals",
        "95% confidence intervals",
        ("from", "method", *labels),
        [
            (
                label(each),
                each.system,
                *("{:.3f}-{:.3f}".format(*each.intervals[name]) for name in Metric),
            )
            for each in results
        ],
    )
    if any(each.comparisons for each in report.evaluations):
        yield _comparisons(report, labels)
    for kind in map(Breakdown, results[0].breakdowns):
        parts = _TABULATED_SHARES if kind == Breakdown.CONCRETENESS else part_names(results, kind)
        yield Table(
            kind.value,
            f"{metric.label[0].upper()}{metric.label[1:]} {_TITLES[kind]}",
            ("from", "method", *parts),
            [
                (
                    label(each),
                    each.system,
                    *(_cell(each.breakdowns[kind].get(part), metric, kind) for part in parts),
                )
                for each in results
            ],
        )
    yield Table(
        "data",
        "Data (an identical image on both sides of a gold pair inflates accuracy)",
        (
            "from",
            "dictionary words",
            "candidates",
            "gold pairs",
            "sharing an image",
            "spelt alike",
            "left out as trained on",
        ),
        [
            (
                source,
                *(
                    f"{count:,}"
                    for count in (
                        each.words,
                        each.candidates,
                        each.gold_pairs,
                        each.shared_image_pairs,
                        each.alike_pairs,
                        each.trained_words,
                    )
                ),
            )
            for source, each in {each.source: each for each in report.evaluations}.items()
        ],
        text_columns=1,
    )


def part_names(results: Sequence[Evaluation | Average], kind: Breakdown) -> list[str]:
    """The parts to show: the commonest tags, or else all, in the order of the fullest result."""
    breakdowns = [each.breakdowns[kind] for each in results]
    if kind == Breakdown.POS:
        words = Counter[str]()
        for parts in breakdowns:
            words.update({tag: part.evaluated for tag, part in parts.items()})
        return [tag for tag, _ in words.most_common(MOST_TAGS)]
    fullest_first = sorted(breakdowns, key=len, reverse=True)
    return list(dict.fromkeys(name for parts in fullest_first for name in parts))


def _comparisons(report: Report, labels: Sequence[str]) -> Table:
    rows = [
        (
            each.source,
            each.system,
            baseline,
            [f"{test.difference:+.3f} ({test.p_value:.4f})" for test in tests],
        )
        for each in report.evaluations
        for baseline, tests in grouped(each.comparisons, lambda test: test.baseline).items()
    ]
    several = len({baseline for _, _, baseline, _ in rows}) > 1
    return Table(
        "comparisons",
        f"Lead over {'another method' if several else rows[0][2]} (paired test's p-value)",
        ("from", "method", *["against"] * several, *labels),
        [
            (source, system, *[baseline] * several, *cells)
            for source, system, baseline, cells in rows
        ],
        text_columns=2 + several,
    )


def _cell(part: Accuracy | None, metric: Metric, kind: Breakdown) -> str:
    if part is None:
        return ""
    return f"{getattr(part, metric):.3f}" + (
        f" ({part.evaluated:,})" if kind == Breakdown.POS else ""
    )
