"""The verbs that measure accuracy."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Unpack, cast

from engine.api.core import Core
from engine.evaluation.files import for_language
from engine.evaluation.outside import AnyScores, named_scores
from engine.evaluation.pos import Tags, read_tags
from engine.evaluation.protocol import Breakdown, Metric, ProtocolOptions
from engine.evaluation.protocol import Protocol as EvaluationProtocol
from engine.evaluation.results import Evaluation, Report
from engine.evaluation.study import Study
from engine.evaluation.systems import own_systems
from engine.export.ingested import Ingested
from engine.files.dictionary import DictionaryLike, as_dictionary
from engine.lookup.credits import public_text
from engine.methods.registry import GLOSS, AnyMethod, find_method
from engine.options import choose
from engine.progress import Progress, silent
from engine.reader import Reader
from engine.store.sentences import Sentences
from index_config.errors import InputError
from index_config.layout import File
from index_config.models import public_name
from index_config.outputs import same_file
from index_config.words import folded


class Evaluate(Core):
    def eval(
        self,
        dictionary: DictionaryLike,
        source: str,
        target: str = "en",
        *,
        method: AnyMethod | None = None,
        scores: AnyScores | None = None,
        progress: Progress = silent,
        **protocol: Unpack[ProtocolOptions],
    ) -> Evaluation:
        """Accuracy against a gold dictionary. `protocol` takes the fields of `Protocol`.

        The `method` is calibrated, or gloss where the target has no pictures.
        Given an outside system's `scores`, it is that system's accuracy, tested against `method`.

        >>> result = index.eval({"kucing": "cat", "anjing": "dog", "sepeda": "bicycle"}, "id")
        >>> result.evaluated, result.top1
        (3, 1.0)
        """
        report = self.report(
            {source: dictionary},
            target,
            methods=self._usual_methods(target)[:1] if method is None else [method],
            scores=() if scores is None else [scores],
            progress=progress,
            **protocol,
        )
        return report.evaluations[-1]

    def report(
        self,
        dictionaries: Mapping[str, DictionaryLike],
        target: str = "en",
        *,
        methods: AnyMethod | Sequence[AnyMethod] | None = None,
        indexes: Core | File | Sequence[Core | File] = (),
        scores: AnyScores | Sequence[AnyScores] = (),
        by: str | Iterable[str] = (),
        groups: Mapping[str, Collection[str]] | None = None,
        tags: File | Mapping[str, str] | None = None,
        progress: Progress = silent,
        **protocol: Unpack[ProtocolOptions],
    ) -> Report:
        """As `eval`, for each language's dictionary and each method, with breakdowns and means.

        They are calibrated and avgmax unless others are given, or gloss for a target without
        pictures. The methods also run on any other `indexes`, and then only the words that every
        index has are asked and offered. Each of `scores` is an outside system: a file, a nested
        dict, or a `Scores` that names one. A file's name may hold {lang}.

        >>> gold = {"fr": {"chien": "dog", "maison": "house"}}
        >>> report = index.report(gold, methods=["calibrated", "csls"])
        >>> [(each.method, each.top1) for each in report.evaluations]
        [('calibrated', 1.0), ('csls', 1.0)]
        """
        if not isinstance(dictionaries, Mapping):
            raise InputError('A report takes a dictionary for each language: {"fr": "dict.fr"}.')
        readers, code = self._readers(_several(indexes)), self._reader.code(target)
        methods = self._usual_methods(code) if methods is None else methods
        models = {
            each.backend.place: public_name(each.backend.manifest().model) for each in readers
        }
        systems = own_systems(models, list(dict.fromkeys(map(find_method, _several(methods)))))
        outside = named_scores(scores, [each.name for each in systems])
        tags = read_tags(tags) if isinstance(tags, str | os.PathLike) else tags or {}
        kinds = {choose(Breakdown, kind) for kind in _several(by)}
        study = Study(
            readers,
            code,
            systems,
            outside,
            EvaluationProtocol(**cast(Any, protocol)),
            kinds | {Breakdown.POS} if tags else kinds,
            {folded(word): tag for word, tag in tags.items()},
            progress,
        )
        gold = {
            language: as_dictionary(
                for_language(given, language) if isinstance(given, str | os.PathLike) else given,
                (self._reader.language(language).code, code),
            )
            for language, given in dictionaries.items()
        }
        files: list[Path | None] = [
            *(each.file for each in gold.values()),
            *(each.file(language) for each in outside.values() for language in gold),
            tags.file if isinstance(tags, Tags) else None,
            *(file for each in readers for file in Ingested(each.backend).sources()),
        ]
        return Report(
            models[self.place],
            public_text(self._manifest().concreteness),
            *study.results(gold, groups or {}),
            inputs=tuple(file.absolute() for file in files if file),
        )

    def write_html(self, report: Report, path: File, metric: str = Metric.TOP10) -> None:
        """Write a report as one page, with plots of `metric` and this index's pictures."""
        from engine.export.html import write_html

        write_html(report, path, choose(Metric, metric), self._reader, self._pictures)

    def page_sentences(self, lang: str) -> Iterator[tuple[str, str]]:
        """Sentences kept from `page_text`, each with the word it contains: for `majority_tags`."""
        code = self._reader.language(lang).code
        with closing(Sentences(self._backend.layout.language(code).sentences)) as sentences:
            yield from sentences.passages()

    def _usual_methods(self, target: str) -> list[str]:
        has_pictures = self._reader.pictured(self._reader.code(target))
        return ["calibrated", "avgmax"] if has_pictures else [GLOSS.name]

    def _readers(self, others: Sequence[Core | File]) -> list[Reader]:
        readers = [self._reader]
        for other in others:
            reader = (
                other._reader if isinstance(other, Core) else self._reader.other(os.fspath(other))
            )
            place, earlier = reader.backend.place, [each.backend.place for each in readers]
            if place in earlier or any(same_file(place, each) for each in earlier):
                raise InputError(f"The index at {place} is given twice.")
            readers.append(reader)
        return readers


def _several(given: Any) -> list[Any]:
    """One on its own stands for a list of it."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
