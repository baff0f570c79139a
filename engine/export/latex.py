"""A report's tables for a paper. They need the booktabs package."""

from collections.abc import Sequence

from engine.evaluation.protocol import Metric
from engine.evaluation.results import Report
from engine.evaluation.tables import Table, models_line, tables
from engine.options import choose
from index_config.layout import File
from index_config.outputs import check_ending, writing

ENDINGS = (".tex", ".txt")
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}", "\n": " "}
)


def write_latex(report: Report, path: File, metric: str = Metric.TOP10) -> None:
    check_ending(path, *ENDINGS)
    protocol = report.evaluations[0].protocol.describe()
    notes = [
        "% Needs \\usepackage{booktabs}.",
        *(f"% {name}: {text}" for name, text in protocol.items()),
    ]
    shown = tables(report, choose(Metric, metric))
    parts = ["\n".join(notes), *(_table(each, models_line(report)) for each in shown)]
    with writing(path, report.inputs) as scratch:
        scratch.write_bytes(("\n\n".join(parts) + "\n").encode(errors="backslashreplace"))


def _table(table: Table, models: str) -> str:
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
        rf"  \caption{{{table.title.translate(_ESCAPES)}. {models.translate(_ESCAPES)}.}}",
        rf"  \label{{tab:{table.name}}}",
        r"\end{table*}",
    ]
    return "\n".join(lines)
