"""The verbs that measure accuracy."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from engine.evaluation.protocol import Breakdown, Metric
from engine.evaluation.protocol import Protocol as EvaluationProtocol
from engine.evaluation.results import Evaluation, Report
from engine.evaluation.study import Study
from engine.facade.core import Core, File
from engine.files.dictionary import Dictionary
from engine.progress import Progress, silent
from engine.search.options import Method, choose
from engine.store.sentences import Sentences
from index_config.words import folded


class Evaluating(Core):
    def eval(
        self,
        dictionary: File | Dictionary,
        source: str,
        target: str = "en",
        *,
        method: str = Method.CALIBRATED,
        progress: Progress = silent,
        **protocol: Any,
    ) -> Evaluation:
        """Accuracy against a gold dictionary. `protocol` takes the fields of `Protocol`."""
        report = self.report(
            {source: dictionary}, target, methods=[method], progress=progress, **protocol
        )
        return report.evaluations[0]

    def report(
        self,
        dictionaries: Mapping[str, File | Dictionary],
        target: str = "en",
        *,
        methods: Sequence[str] = (Method.CALIBRATED, Method.AVGMAX),
        by: Iterable[str] = (),
        groups: Mapping[str, Collection[str]] | None = None,
        tags: Mapping[str, str] | None = None,
        progress: Progress = silent,
        **protocol: Any,
    ) -> Report:
        """As `eval`, for each language's dictionary and each method, with breakdowns and means."""
        study = Study(
            self._rankers,
            self._snapshots.packed(target, progress),
            [choose(Method, method) for method in dict.fromkeys(methods)],
            EvaluationProtocol(**protocol),
            {choose(Breakdown, kind) for kind in by},
            {folded(word): tag for word, tag in (tags or {}).items()},
            progress,
        )
        return study.report(dictionaries, groups or {}, self._manifest())

    def write_html(self, report: Report, path: File, metric: str = Metric.TOP10) -> None:
        """Write a report as one page, with plots of `metric` and this index's pictures."""
        from engine.export.html import write_html

        write_html(report, Path(path), choose(Metric, metric), self._snapshots, self._pictures)

    def page_sentences(self, lang: str) -> Iterator[tuple[str, str]]:
        """Sentences kept from `page_text`, each with the word it contains: for `majority_tags`."""
        code = self._snapshots.language(lang).language
        with closing(Sentences(self._home.layout.language(code).sentences)) as sentences:
            yield from sentences.passages()
