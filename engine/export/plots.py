"""A report's figures, as SVG or PDF."""

import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from engine.evaluation.protocol import Breakdown, Metric
from engine.evaluation.results import Accuracy, Average, Evaluation, Report
from engine.evaluation.tables import label, part_names
from engine.options import choose
from index_config.errors import InputError
from index_config.layout import File
from index_config.outputs import check_outputs, writing

# Okabe and Ito's colours, which people with colour blindness can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#777777")
# Once the colours run out, they come round again with another hatch or line.
_HATCHES, _LINES, _MARKERS = ("", "///", "...", "xxx"), ("-", "--", ":", "-."), "os^Dv"
# Without its date, the same report gives the same file.
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_STYLE = {
    # Publishers refuse the Type 3 fonts that are the default.
    "pdf.fonttype": 42,
    "hatch.linewidth": 0.6,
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
PANELS_ACROSS, MOST_TICKS, MOST_BANDS = 3, 8, 4
# In inches.
BAR_WIDTH, LETTER_WIDTH, KEY_WIDTH, LEGEND_ROW_HEIGHT, MOST_WIDTH = 0.1, 0.08, 0.75, 0.22, 20


def write_plots(report: Report, path: File, metric: str = Metric.TOP10) -> list[Path]:
    """Accuracy goes in a .pdf or .svg file, and each breakdown beside it: plot-pos.pdf, say."""
    files, shown = plot_files(path, report.evaluations[0].breakdowns), choose(Metric, metric)
    check_outputs(files.values(), report.inputs)
    for kind, file in files.items():
        with writing(file, report.inputs) as scratch:
            scratch.write_bytes(plot(report, shown, kind, file.suffix.lower()[1:]))
    return list(files.values())


def plot_files(path: File, kinds: Iterable[str]) -> dict[Breakdown | None, Path]:
    file = Path(path)
    if file.suffix.lower()[1:] not in _UNDATED:
        raise InputError(f"Cannot tell what to write to {file}: end its name with .pdf or .svg.")
    beside = ((choose(Breakdown, kind), file.with_stem(f"{file.stem}-{kind}")) for kind in kinds)
    return dict([(None, file), *beside])


def plot(report: Report, metric: Metric, kind: Breakdown | None = None, form: str = "svg") -> bytes:
    """A breakdown, in a panel for each group or else for the one language. With no `kind`, the
    accuracy of each language."""
    panels: dict[str, dict[str, dict[str, Accuracy]]] = {}
    shown: Sequence[Evaluation | Average] = report.averages or report.evaluations
    if kind is None:
        names = list(dict.fromkeys(each.source for each in report.evaluations))
        for each in report.evaluations:
            panels.setdefault("", {}).setdefault(each.system, {})[each.source] = each
    else:
        names = part_names(shown, kind)
        for result in shown:
            panels.setdefault(label(result), {})[result.system] = result.breakdowns[kind]

    across = min(len(panels), PANELS_ACROSS)
    down = -(-len(panels) // across)
    curve = kind in (Breakdown.CONCRETENESS, Breakdown.IMAGES)
    systems = list(dict.fromkeys(each.system for each in report.evaluations))
    bars = 0 if curve else len(names) * (len(systems) + 1)
    width = min(MOST_WIDTH, max(7.0, across * max(3.4, BAR_WIDTH * bars)))
    columns = max(1, int(width / (KEY_WIDTH + LETTER_WIDTH * max(map(len, systems)))))
    height = 3.1 * down + LEGEND_ROW_HEIGHT * -(-len(systems) // columns)
    with rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure((width, height), layout="constrained")
        for number, (title, methods) in enumerate(panels.items(), start=1):
            axes = figure.add_subplot(down, across, number, title=title, ylabel=metric.label)
            axes.set(xlabel=_AXIS_NAMES[kind] if kind else "language", ylim=(0, 1.02))
            keys = _draw(axes, methods, names, metric, curve)
        figure.legend(keys, systems, loc="outside lower center", ncols=columns, frameon=False)
        figure.savefig(saved := io.BytesIO(), format=form, metadata=_UNDATED[form])
    return saved.getvalue()


def _draw(
    axes: Axes,
    methods: dict[str, dict[str, Accuracy]],
    names: list[str],
    metric: Metric,
    curve: bool,
) -> list[Any]:
    """Returns what stands for each method in the legend."""
    keys: list[Any] = []
    for number, every in enumerate(methods.values()):
        colour, turn = _COLOURS[number % len(_COLOURS)], number // len(_COLOURS) % len(_LINES)
        parts = {name: every[name] for name in names if name in every}
        places = np.array([names.index(name) for name in parts])
        values = np.array([getattr(part, metric) for part in parts.values()])
        low, high = np.array([part.intervals[metric] for part in parts.values()]).reshape(-1, 2).T
        if curve:
            style = _MARKERS[number % len(_MARKERS)] + _LINES[turn]
            keys += axes.plot(places, values, style, color=colour, markersize=3)
            # More bands would hide the lines.
            if len(methods) <= MOST_BANDS:
                axes.fill_between(places, low, high, color=colour, alpha=0.12, linewidth=0)
        else:
            width = 0.8 / len(methods)
            centres = places + width * (number + 0.5) - 0.4
            keys.append(
                axes.bar(
                    centres,
                    values,
                    width,
                    color=colour,
                    hatch=_HATCHES[turn],
                    edgecolor="white",
                    linewidth=0.4,
                )
            )
            axes.vlines(centres, low, high, color="#444", linewidth=1)
    ticks = range(len(names))[:: -4 if curve and len(names) > MOST_TICKS + 1 else 1]
    axes.set_xticks(ticks, [names[tick] for tick in ticks])
    if not curve:
        axes.set_xlim(-0.6, len(names) - 0.4)
        axes.tick_params("x", labelrotation=90 if len(names) > MOST_TICKS else 0)
    axes.grid(axis="y", color="#e4e4e4")
    return keys
