"""A report's figures, as SVG."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from engine.evaluation.protocol import Breakdown, Metric
from engine.evaluation.results import Accuracy, Average, Evaluation, Report
from engine.evaluation.tables import label, part_names

# Okabe and Ito's colours, which people with colour blindness can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00")
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "pictolex",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "font.size": 10,
}
_AXIS_NAMES = {
    Breakdown.POS: "part of speech",
    Breakdown.CONCRETENESS: "most concrete share of foreign words",
    Breakdown.IMAGES: "images a word, at most",
    Breakdown.CANDIDATES: "candidates",
}
PANELS_ACROSS, MOST_TICKS = 3, 8


def plot(report: Report, metric: Metric, kind: Breakdown | None = None) -> bytes:
    """A breakdown, in a panel for each group or else for the one language. With no `kind`, the
    accuracy of each language."""
    panels: dict[str, dict[str, dict[str, Accuracy]]] = {}
    shown: Sequence[Evaluation | Average] = report.averages or report.evaluations
    if kind is None:
        names = list(dict.fromkeys(each.source for each in report.evaluations))
        for each in report.evaluations:
            panels.setdefault("", {}).setdefault(each.method, {})[each.source] = each
    else:
        names = part_names(shown, kind)
        for result in shown:
            panels.setdefault(label(result), {})[result.method] = result.breakdowns[kind]

    across = min(len(panels), PANELS_ACROSS)
    down = -(-len(panels) // across)
    with rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure((max(7.0, 3.4 * across), 3.3 * down), layout="constrained")
        for number, (title, methods) in enumerate(panels.items(), start=1):
            axes = figure.add_subplot(down, across, number, title=title, ylabel=metric.label)
            axes.set(xlabel=_AXIS_NAMES[kind] if kind else "language", ylim=(0, 1.02))
            _draw(
                axes,
                methods,
                names,
                metric,
                curve=kind in (Breakdown.CONCRETENESS, Breakdown.IMAGES),
            )
        figure.legend(
            *axes.get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False
        )
        figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return svg.getvalue()


def _draw(
    axes: Axes,
    methods: dict[str, dict[str, Accuracy]],
    names: list[str],
    metric: Metric,
    curve: bool,
) -> None:
    for number, (method, every) in enumerate(methods.items()):
        colour = _COLOURS[number % len(_COLOURS)]
        parts = {name: every[name] for name in names if name in every}
        places = np.array([names.index(name) for name in parts])
        values = np.array([getattr(part, metric) for part in parts.values()])
        low, high = np.array([part.intervals[metric] for part in parts.values()]).reshape(-1, 2).T
        if curve:
            axes.plot(places, values, "o-", color=colour, markersize=3, label=method)
            axes.fill_between(places, low, high, color=colour, alpha=0.12, linewidth=0)
        else:
            width = 0.7 / len(methods)
            centres = places + width * (number + 0.5) - 0.35
            margins = (values - low, high - values)
            axes.bar(
                centres, values, width, yerr=margins, color=colour, ecolor="#444", label=method
            )
    ticks = range(len(names))[:: -4 if curve and len(names) > MOST_TICKS + 1 else 1]
    axes.set_xticks(ticks, [names[tick] for tick in ticks])
    if not curve:
        axes.set_xlim(-0.8, len(names) - 0.2)
        axes.tick_params("x", labelrotation=90 if len(names) > MOST_TICKS else 0)
    axes.grid(axis="y", color="#e4e4e4")
