"""The verbs that measure accuracy."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Unpack, cast

from engine.api.core import Core
from engine.evaluation.protocol import Breakdown, Metric, ProtocolOptions
from engine.evaluation.protocol import Protocol as EvaluationProtocol
from engine.evaluation.results import Evaluation, Report
from engine.evaluation.study import Study
from engine.files.dictionary import Dictionary
from engine.methods.registry import AnyMethod, find_method
from engine.options import choose
from engine.progress import Progress, silent
from engine.store.sentences import Sentences
from index_config.layout import File
from index_config.words import folded


class Evaluate(Core):
    def eval(
        self,
        dictionary: File | Dictionary,
        source: str,
        target: str = "en",
        *,
        method: AnyMethod = "calibrated",
        progress: Progress = silent,
        **protocol: Unpack[ProtocolOptions],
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
        methods: Sequence[AnyMethod] = ("calibrated", "avgmax"),
        by: Iterable[str] = (),
        groups: Mapping[str, Collection[str]] | None = None,
        tags: Mapping[str, str] | None = None,
        progress: Progress = silent,
        **protocol: Unpack[ProtocolOptions],
    ) -> Report:
        """As `eval`, for each language's dictionary and each method, with breakdowns and means."""
        study = Study(
            self._reader,
            self._reader.packed(target, progress),
            list(dict.fromkeys(map(find_method, methods))),
            EvaluationProtocol(**cast(Any, protocol)),
            {choose(Breakdown, kind) for kind in by},
            {folded(word): tag for word, tag in (tags or {}).items()},
            progress,
        )
        return study.report(dictionaries, groups or {}, self._manifest())

    def write_html(self, report: Report, path: File, metric: str = Metric.TOP10) -> None:
        """Write a report as one page, with plots of `metric` and this index's pictures."""
        from engine.export.html import write_html

        write_html(report, Path(path), choose(Metric, metric), self._reader, self._pictures)

    def page_sentences(self, lang: str) -> Iterator[tuple[str, str]]:
        """Sentences kept from `page_text`, each with the word it contains: for `majority_tags`."""
        code = self._reader.language(lang).code
        with closing(Sentences(self._backend.layout.language(code).sentences)) as sentences:
            yield from sentences.passages()
