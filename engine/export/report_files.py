"""All the files that one evaluation writes, checked together before it runs."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from engine.evaluation.protocol import Metric
from engine.evaluation.results import Report
from engine.export import latex
from engine.export.ranks import write_ranks
from engine.files.write_rows import TABLE_FORMATS, Format, check_format, format_of
from index_config.layout import File
from index_config.outputs import check_ending, check_outputs


@dataclass(frozen=True)
class ReportFiles:
    page: File | None = None
    ranks: File | None = None
    latex: File | None = None
    plot: File | None = None

    def check(self, by: Iterable[str] = (), inputs: Collection[File] = ()) -> None:
        check_outputs(self._files(by), inputs)
        if self.page:
            check_format(self.page, Format.HTML)
        if self.ranks:
            format_of(self.ranks, TABLE_FORMATS)
        if self.latex:
            check_ending(self.latex, *latex.ENDINGS)

    def write(
        self,
        report: Report,
        write_html: Callable[[Report, File, str], None],
        metric: str = Metric.TOP10,
    ) -> list[File]:
        """`write_html` is that of the index whose pictures the page shows."""
        self.check(kinds := report.evaluations[0].breakdowns, report.inputs)
        if self.ranks:
            write_ranks(report, self.ranks)
        if self.latex:
            latex.write_latex(report, self.latex, metric)
        if self.page:
            write_html(report, self.page, metric)
        if self.plot:
            from engine.export.plots import write_plots

            write_plots(report, self.plot, metric)
        return self._files(kinds)

    def _files(self, by: Iterable[str]) -> list[File]:
        files = [each for each in (self.page, self.ranks, self.latex) if each]
        if self.plot:
            # Matplotlib is slow to import.
            from engine.export.plots import plot_files

            files += plot_files(self.plot, by).values()
        return files
