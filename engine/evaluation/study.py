"""Evaluating several methods on several languages, with the breakdowns that were asked for."""

import math
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.evaluation.averages import averages, grouped
from engine.evaluation.pos import foreign_tags
from engine.evaluation.protocol import Breakdown, Candidates, Protocol
from engine.evaluation.ranks import rank_words
from engine.evaluation.results import Breakdowns, Evaluation, Report, WordResult
from engine.evaluation.statistics import accuracy, compare
from engine.evaluation.subsets import sides
from engine.evaluation.task import Task, build_task, require_overlap
from engine.files.dictionary import Dictionary, as_dictionary
from engine.methods.avgmax import AvgMax
from engine.methods.base import Method, Pair
from engine.options import Search
from engine.pack.language import Language
from engine.progress import Progress
from engine.reader import Reader
from index_config.errors import InputError
from index_config.manifest import Manifest

CONCRETE_PERCENTS = range(5, 101, 5)
IMAGE_COUNTS = (1, 2, 3, 5, 10, 20, 50, 100)
ALL = "all"


@dataclass(frozen=True)
class _Run:
    task: Task
    results: dict[str, list[WordResult]]
    search: Search


@dataclass(frozen=True)
class Study:
    """`tags` holds parts of speech of English words, or of the target's if neither is English."""

    reader: Reader
    target: Language
    methods: Sequence[Method]
    protocol: Protocol
    by: Collection[Breakdown]
    tags: Mapping[str, str]
    progress: Progress

    def report(
        self,
        dictionaries: Mapping[str, str | os.PathLike[str] | Dictionary],
        groups: Mapping[str, Collection[str]],
        manifest: Manifest,
    ) -> Report:
        if not dictionaries or not self.methods:
            raise InputError("An evaluation needs at least one dictionary and one method.")
        names = [method.name for method in self.methods]
        if twice := [name for name in names if names.count(name) > 1]:
            raise InputError(f'Two methods are called "{twice[0]}": give each a name of its own.')
        if Breakdown.POS in self.by and not self.tags:
            raise InputError("Accuracy by part of speech needs tags: give `tags`.")
        sources = [
            self._read(language, dictionary) for language, dictionary in dictionaries.items()
        ]
        codes = [source.code for source, _ in sources]
        members = {name: set(map(self.reader.code, group)) for name, group in groups.items()}
        for name, group in members.items():
            if absent := sorted(group - set(codes)):
                raise InputError(
                    f'The group "{name}" has {absent[0]}, which is not being evaluated.'
                )
        if len(codes) > 1:
            members.setdefault(ALL, set(codes))
        evaluations = [
            each for source, dictionary in sources for each in self._language(source, dictionary)
        ]
        means = tuple(averages(evaluations, members))
        return Report(manifest.model, manifest.concreteness, tuple(evaluations), means)

    def _read(
        self, language: str, dictionary: str | os.PathLike[str] | Dictionary
    ) -> tuple[Language, Dictionary]:
        source = self.reader.packed(language)
        dictionary = as_dictionary(dictionary, (source.code, self.target.code))
        require_overlap(dictionary, source, self.target, self.protocol, self.reader.languages)
        return source, dictionary

    def _language(self, source: Language, dictionary: Dictionary) -> Iterator[Evaluation]:
        protocol = self.protocol
        main = self._run(source, dictionary, protocol)
        variations: dict[str, dict[str, Protocol]] = {}
        if Breakdown.IMAGES in self.by:
            # Past the size of nearly every word, a limit would only repeat the main result.
            usual = max(np.quantile(side.catalogue.sizes, 0.9) for side in (source, self.target))
            counts = [
                count for count in IMAGE_COUNTS if count < min(usual, protocol.max_images or usual)
            ]
            limited = {str(count): replace(protocol, max_images=count) for count in counts}
            variations[Breakdown.IMAGES] = limited | {str(protocol.max_images or ALL): protocol}
        if Breakdown.CANDIDATES in self.by:
            variations[Breakdown.CANDIDATES] = {
                kind.value: replace(protocol, candidates=kind) for kind in Candidates
            }
        runs = {protocol: main}
        for variation in (each for kind in variations.values() for each in kind.values()):
            if variation not in runs:
                runs[variation] = self._run(source, dictionary, variation)

        baseline = AvgMax.name if AvgMax.name in main.results else self.methods[0].name
        for method, results in main.results.items():
            breakdowns = self._slices(results) | {
                str(kind): {
                    name: accuracy(runs[each].results[method]) for name, each in parts.items()
                }
                for kind, parts in variations.items()
            }
            task = main.task
            yield Evaluation(
                **vars(accuracy(results)),
                method=method,
                source=source.code,
                target=self.target.code,
                words=len(task.translations),
                coverage=len({question.word for question in task.questions})
                / len(task.translations),
                candidates=len(task.candidates),
                gold_pairs=task.gold_pairs,
                shared_image_pairs=task.shared_image_pairs,
                alike_pairs=task.alike_pairs,
                trained_words=task.trained_words,
                estimated_ranks=sum(result.rank_is_estimate for result in results),
                skipped_rows=dictionary.skipped,
                protocol=replace(protocol, search=main.search),
                comparisons=()
                if method == baseline
                else compare(results, main.results[baseline], baseline),
                breakdowns=breakdowns,
                word_results=tuple(results),
            )

    def _run(self, source: Language, dictionary: Dictionary, protocol: Protocol) -> _Run:
        codes = source.code, self.target.code
        # Every method leaves them out, so that all are compared on the same words.
        trained = {
            word for each in self.methods for word in each.trained_words(self.reader, *codes)
        }
        with sides(source, self.target, protocol) as (foreign, native):
            task = build_task(dictionary, foreign, native, protocol, trained)
            if not task.questions:
                cause = "The model's training" if task.trained_words else "This protocol"
                raise InputError(f"{cause} leaves no {source.code} word to evaluate.")
            tags = foreign_tags(task.translations, self.tags, own=source.code == "en")
            searcher, results = self.reader.searcher(native), {}
            searcher = replace(searcher, candidates=task.candidates, exhaustive=protocol.exact)
            pair = Pair(self.reader, foreign, searcher, protocol.search, self.progress, True)
            for method in self.methods:
                results[method.name], search = rank_words(
                    task, foreign, method.ranker(pair), protocol, tags, self.progress
                )
        return _Run(task, results, search)

    def _slices(self, results: Sequence[WordResult]) -> Breakdowns:
        breakdowns = {}
        if Breakdown.POS in self.by:
            tagged = grouped([each for each in results if each.pos], lambda each: str(each.pos))
            largest_first = sorted(tagged, key=lambda tag: -len(tagged[tag]))
            breakdowns[Breakdown.POS.value] = {tag: accuracy(tagged[tag]) for tag in largest_first}
        if Breakdown.CONCRETENESS in self.by:
            rated = [each for each in results if each.concreteness is not None]
            rated.sort(key=lambda each: (-(each.concreteness or 0), each.word))
            breakdowns[Breakdown.CONCRETENESS.value] = {
                f"{percent}%": accuracy(rated[: math.ceil(len(rated) * percent / 100)])
                for percent in CONCRETE_PERCENTS
            }
        return breakdowns
