"""A report's tables for a paper. They need the booktabs package."""

from collections.abc import Sequence
from pathlib import Path

from engine.evaluation.protocol import Metric
from engine.evaluation.results import Report
from engine.evaluation.tables import Table, tables
from index_config.layout import write_atomically

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}", "\n": " "}
)


def write_latex(report: Report, path: Path, metric: Metric = Metric.TOP10) -> None:
    protocol = report.evaluations[0].protocol.describe()
    notes = [
        "% Needs \\usepackage{booktabs}.",
        *(f"% {name}: {text}" for name, text in protocol.items()),
    ]
    parts = ["\n".join(notes), *map(_table, tables(report, metric))]
    write_atomically(path, ("\n\n".join(parts) + "\n").encode())


def _table(table: Table) -> str:
    def row(cells: Sequence[str]) -> str:
        return "    " + " & ".join(cell.translate(_ESCAPES) for cell in cells) + r" \\"

    alignment = "l" * table.text_columns + "r" * (len(table.headings) - table.text_columns)
    lines = [
        r"\begin{table*}",
        r"  \centering\small",
        rf"  \begin{{tabular}}{{{alignment}}}",
        r"    \toprule",
        row(table.headings),
        r"    \midrule",
        *map(row, table.rows),
        r"    \bottomrule",
        r"  \end{tabular}",
        rf"  \caption{{{table.title.translate(_ESCAPES)}.}}",
        rf"  \label{{tab:{table.name}}}",
        r"\end{table*}",
    ]
    return "\n".join(lines)
