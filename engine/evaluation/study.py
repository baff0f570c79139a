"""Evaluating several systems on several languages, with the breakdowns that were asked for."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Ints
from engine.evaluation.averages import averages, grouped, most_concrete
from engine.evaluation.files import require_distinct
from engine.evaluation.outside import Outside, Scores
from engine.evaluation.pos import foreign_tags
from engine.evaluation.protocol import Breakdown, Candidates, Protocol
from engine.evaluation.ranks import rank_words
from engine.evaluation.results import Average, Breakdowns, Evaluation, WordResult
from engine.evaluation.statistics import accuracy, compare
from engine.evaluation.subsets import sides, with_common_words
from engine.evaluation.systems import System, baselines
from engine.evaluation.task import Task, build_task, require_overlap
from engine.files.dictionary import Dictionary
from engine.methods.base import ListMethod, Pair, Ranker
from engine.methods.registry import pictured_target
from engine.options import Search
from engine.pack.language import Language, Vocabulary
from engine.progress import Progress
from engine.reader import Reader
from index_config.errors import InputError, ModelError, UnknownLanguageError
from index_config.languages import named

CONCRETE_PERCENTS = range(5, 101, 5)
IMAGE_COUNTS = (1, 2, 3, 5, 10, 20, 50, 100)
ALL = "all"
Sides = tuple[Language, Vocabulary]


@dataclass(frozen=True)
class _Entry:
    """A language's dictionary, its two sides in each index, and the systems that are tried."""

    dictionary: Dictionary
    sides: Sequence[Sides]
    systems: Sequence[System]


@dataclass(frozen=True)
class _Run:
    """`task` is the first index's. The others' have the same words and candidates."""

    task: Task
    results: dict[str, list[WordResult]]
    searches: dict[str, Search]


@dataclass(frozen=True)
class Study:
    """`tags` holds parts of speech of English words, or of the target's if neither is English."""

    readers: Sequence[Reader]
    target: str
    systems: Sequence[System]
    scores: Mapping[str, Scores]
    protocol: Protocol
    by: Collection[Breakdown]
    tags: Mapping[str, str]
    progress: Progress

    def results(
        self, dictionaries: Mapping[str, Dictionary], groups: Mapping[str, Collection[str]]
    ) -> tuple[tuple[Evaluation, ...], tuple[Average, ...]]:
        if not dictionaries or not self.systems:
            raise InputError("An evaluation needs at least one dictionary and one method.")
        if Breakdown.POS in self.by and not self.tags:
            raise InputError("Accuracy by part of speech needs tags: give `tags`.")
        code = self.readers[0].code
        require_distinct(codes := list(map(code, dictionaries)))
        members = {name: set(map(code, group)) for name, group in groups.items()}
        for name, group in members.items():
            if absent := sorted(group - set(codes)):
                raise InputError(
                    f'The group "{name}" has {absent[0]}, which is not being evaluated.'
                )
        if len(codes) > 1:
            members.setdefault(ALL, set(codes))
        # Every file is read and checked before the first word is ranked.
        entries = [self._entry(*each) for each in dictionaries.items()]
        evaluations = tuple(each for entry in entries for each in self._language(entry))
        return evaluations, tuple(averages(evaluations, members))

    def _entry(self, language: str, dictionary: Dictionary) -> _Entry:
        both, code = [], self.readers[0].code(language)
        for reader in self.readers:
            try:
                source, target = reader.packed(code, self.progress), self._target(reader)
                require_overlap(dictionary, source, target, self.protocol, reader.languages)
            except (InputError, ModelError, UnknownLanguageError) as error:
                if len(self.readers) == 1:
                    raise
                raise type(error)(f"{reader.backend.place}: {error}") from None
            both.append((source, target))
        outside = (
            System(name, Outside(name, scores.read(language), *both[0]))
            for name, scores in self.scores.items()
        )
        return _Entry(dictionary, both, [*self.systems, *outside])

    def _target(self, reader: Reader) -> Vocabulary:
        """The pictured words, if any method needs them. One with a list then ranks those that it
        has, so that it changes no other's figures."""
        first, *_ = methods = [each.method for each in self.systems]
        if needy := [each for each in methods if not isinstance(each, ListMethod)]:
            return reader.packed(pictured_target(needy[0], reader, self.target).code, self.progress)
        assert isinstance(first, ListMethod)
        return first.listed(reader, self.target, self.progress)

    def _language(self, entry: _Entry) -> Iterator[Evaluation]:
        protocol, (source, target) = self.protocol, entry.sides[0]
        main = self._run(entry, protocol)
        variations: dict[str, dict[str, Protocol]] = {}
        if Breakdown.IMAGES in self.by:
            # Past the size of nearly every word, a limit would only repeat the main result.
            pictured = (side for side in (source, target) if isinstance(side, Language))
            usual = max(np.quantile(side.catalogue.sizes, 0.9) for side in pictured)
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
                runs[variation] = self._run(entry, variation)

        first = main.results[entry.systems[0].name]
        for system in entry.systems:
            results = main.results[system.name]
            breakdowns = self._slices(results, first) | {
                str(kind): {
                    name: accuracy(runs[each].results[system.name]) for name, each in parts.items()
                }
                for kind, parts in variations.items()
            }
            task = main.task
            yield Evaluation(
                **vars(accuracy(results)),
                method=system.method.name,
                model=system.model,
                system=system.name,
                source=source.code,
                target=target.code,
                words=len(task.translations),
                coverage=len({question.word for question in task.questions})
                / len(task.translations),
                answered=len({each.word for each in results if each.predicted is not None}),
                candidates=len(task.candidates),
                gold_pairs=task.gold_pairs,
                shared_image_pairs=task.shared_image_pairs,
                alike_pairs=task.alike_pairs,
                trained_words=task.trained_words,
                estimated_ranks=sum(result.rank_is_estimate for result in results),
                skipped_rows=entry.dictionary.skipped,
                protocol=replace(protocol, search=main.searches[system.name]),
                comparisons=tuple(
                    test
                    for other in baselines(system, entry.systems)
                    for test in compare(results, main.results[other.name], other.name)
                ),
                breakdowns=breakdowns,
                word_results=tuple(results),
            )

    def _run(self, entry: _Entry, protocol: Protocol) -> _Run:
        with ExitStack() as stack:
            both = [stack.enter_context(sides(*each, protocol)) for each in entry.sides]
            tasks = self._tasks(entry, both, protocol)
            run, own = _Run(tasks[0], {}, {}), both[0][0].code == "en"
            tags = foreign_tags(run.task.translations, self.tags, own)
            for system in entry.systems:
                task, own_sides = tasks[system.index], both[system.index]
                ranker = self._ranker(system, own_sides, task.candidates, protocol)
                run.results[system.name], run.searches[system.name] = rank_words(
                    task, own_sides[0], ranker, protocol, tags, self.progress
                )
        return run

    def _ranker(self, system: System, both: Sides, candidates: Ints, protocol: Protocol) -> Ranker:
        (source, target), method, reader = both, system.method, self.readers[system.index]
        if isinstance(method, Outside):
            return method.among(source, target, candidates)
        if isinstance(method, ListMethod):
            return method.listed(reader, target.code, self.progress).ranker(target, candidates)
        assert isinstance(target, Language)
        searcher = replace(
            reader.searcher(target), candidates=candidates, exhaustive=protocol.exact
        )
        return method.ranker(Pair(reader, source, searcher, protocol.search, self.progress, True))

    def _tasks(self, entry: _Entry, both: Sequence[Sides], protocol: Protocol) -> list[Task]:
        """One for each index, all with the same words and candidates."""
        source, target = (side.code for side in both[0])
        # Every system leaves out what any has learnt from.
        trained = {
            word
            for each in entry.systems
            for word in each.method.trained_words(self.readers[each.index], source, target)
        }
        sources, targets = map(with_common_words, zip(*both, strict=True))
        tasks = [
            build_task(entry.dictionary, foreign, native, protocol, trained)
            for foreign, native in zip(sources, targets, strict=True)
        ]
        if not tasks[0].questions:
            cause = "Keeping to the words of every index" if tasks[1:] else "This protocol"
            cause = "The model's training" if tasks[0].trained_words else cause
            raise InputError(f"{cause} leaves no {named(source)} word to evaluate.")
        return tasks

    def _slices(self, results: Sequence[WordResult], first: Sequence[WordResult]) -> Breakdowns:
        """The `first` system's ratings make the slices, so that all have the same words in each."""
        breakdowns = {}
        if Breakdown.POS in self.by:
            tagged = grouped([each for each in results if each.pos], lambda each: str(each.pos))
            largest_first = sorted(tagged, key=lambda tag: -len(tagged[tag]))
            breakdowns[Breakdown.POS.value] = {tag: accuracy(tagged[tag]) for tag in largest_first}
        if Breakdown.CONCRETENESS in self.by:
            rated = (
                (rating.concreteness, rating.word, result)
                for rating, result in zip(first, results, strict=True)
                if rating.concreteness is not None
            )
            breakdowns[Breakdown.CONCRETENESS.value] = {
                share: accuracy(part)
                for share, part in most_concrete(rated, CONCRETE_PERCENTS).items()
            }
        return breakdowns
