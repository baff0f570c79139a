from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from cli import options
from cli.fields import fields_of
from cli.output import counted, say, say_json, say_table, warn
from cli.overwrites import OUTPUT
from cli.progress import progress_bars
from engine.evaluation.files import PLACEHOLDER, for_language, for_languages
from engine.evaluation.outside import Scores
from engine.evaluation.pos import SPACY_MODEL, majority_tags, read_tags
from engine.evaluation.protocol import Breakdown, Candidates, Gold, Metric, Missing, Ties
from engine.evaluation.results import Report
from engine.evaluation.tables import models_line, tables
from engine.export.report_files import ReportFiles
from engine.files.dictionary import Dictionary, read_dictionary
from engine.files.rows import DEFAULT_ENCODING, read_lines
from engine.methods.combined import IMAGE_METHODS
from engine.methods.registry import BUILT_IN, GLOSS
from engine.options import Search
from index_config.errors import InputError
from index_config.languages import named
from index_config.layout import DEFAULT_INDEX, INDEX_VARIABLE


def _list(name: str, metavar: str, text: str) -> object:
    return typer.Option(name, metavar=metavar, help=f"{text} Repeat it, or use commas.")


def _flag(name: str, text: str) -> object:
    return typer.Option(name, help=text)


def _file(name: str, text: str) -> object:
    return typer.Option(name, metavar="FILE", help=text)


def _output(name: str, text: str) -> object:
    return typer.Option(name, metavar=OUTPUT, help=text)


def evaluate(
    dictionaries: Annotated[
        list[str],
        typer.Argument(
            metavar="DICTIONARY...", help=f"One for each --from, or a name with {PLACEHOLDER}."
        ),
    ],
    sources: Annotated[list[str], _list("--from", "L", "The languages to translate from.")],
    target: options.To = "en",
    methods: Annotated[
        list[str] | None,
        _list("--method", "M", f"Any of {', '.join(BUILT_IN)}. Default: calibrated, or gloss."),
    ] = None,
    scores: Annotated[
        list[str] | None,
        _file(
            "--scores",
            f"An outside system's word, translation and score. Repeat it, or use {PLACEHOLDER}.",
        ),
    ] = None,
    by: Annotated[
        list[str] | None, _list("--by", "KIND", f"Breakdowns: {', '.join(Breakdown)}.")
    ] = None,
    groups: Annotated[
        list[str] | None, typer.Option("--group", metavar="NAME=L,L", help="Languages to average.")
    ] = None,
    metric: Annotated[Metric, typer.Option(help="What breakdowns and plots show.")] = Metric.TOP10,
    page: Annotated[
        Path | None,
        _output(
            "--report", "Write an HTML page, by default with every image method and breakdown."
        ),
    ] = None,
    ranks: Annotated[
        Path | None, _output("--ranks", "Write each word's rank: .tsv or .parquet.")
    ] = None,
    latex: Annotated[Path | None, _output("--latex", "Write the tables as LaTeX.")] = None,
    plot: Annotated[
        Path | None,
        _output("--plot", "Save the plot as .pdf or .svg, and each breakdown's beside it."),
    ] = None,
    pos: Annotated[Path | None, _file("--pos", "Parts of speech: a table of word and tag.")] = None,
    pos_text: Annotated[
        Path | None, _file("--pos-text", "Or English sentences, for spaCy to tag.")
    ] = None,
    pos_pages: Annotated[bool, _flag("--pos-pages", "Or tag the stored page text.")] = False,
    spacy_model: Annotated[
        str, typer.Option(metavar="NAME", help="Its name or folder.")
    ] = SPACY_MODEL,
    candidates: Annotated[
        Candidates, typer.Option(help="Rank the dictionary's target words, or every indexed word.")
    ] = Candidates.DICTIONARY,
    ties: Annotated[
        Ties, typer.Option(help="Where a gold word stands among equals.")
    ] = Ties.EXPECTED,
    gold: Annotated[Gold, typer.Option(help="Which of a word's translations counts.")] = Gold.BEST,
    missing: Annotated[Missing, typer.Option(help="Words that cannot be ranked.")] = Missing.SKIP,
    keep_alike: Annotated[bool, _flag("--keep-alike", "Keep pairs that are spelt alike.")] = False,
    match_case: Annotated[
        bool, _flag("--match-case", "Words otherwise match as in translate.")
    ] = False,
    drop_shared_images: Annotated[
        bool, _flag("--drop-shared-images", "Leave out images that both languages have.")
    ] = False,
    max_images: Annotated[int | None, typer.Option(help="Use only a word's first images.")] = None,
    search: options.SearchChoice = Search.SCAN,
    exact: Annotated[bool, _flag("--exact", "Score every candidate exactly. Slow.")] = False,
    swap: options.Swap = False,
    encoding: options.Encoding = DEFAULT_ENCODING,
    place: Annotated[
        list[str] | None,
        typer.Option(
            "--index",
            metavar="PATH|URL",
            help=f"Repeat it to compare models. Default: ${INDEX_VARIABLE}, or ./{DEFAULT_INDEX}.",
        ),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Measure translation accuracy against gold dictionaries."""
    if sum(map(bool, (pos, pos_text, pos_pages))) > 1:
        raise InputError("Give only one of --pos, --pos-text and --pos-pages.")
    kinds = _split(by) or [kind for kind in Breakdown if page and kind != Breakdown.POS]
    if pos or pos_text or pos_pages:
        kinds.append(Breakdown.POS)
    elif Breakdown.POS in kinds:
        raise InputError(
            "Accuracy by part of speech needs tags: give --pos, --pos-text or --pos-pages."
        )
    files, outputs = (
        for_languages(dictionaries, _split(sources)),
        ReportFiles(page, ranks, latex, plot),
    )

    places: Sequence[str | None] = place or (None,)
    with ExitStack() as stack:
        index, *others = (stack.enter_context(options.open_index(each)) for each in places)
        outside = [for_language(name, language) for name in scores or () for language in files]
        outputs.check(kinds, [*files.values(), *outside])
        usual = list(IMAGE_METHODS) if page else ["calibrated"]
        has_pictures = usual[0] in index.methods(target, target)
        to, codes = (
            index.language_code(target),
            dict(zip(files, map(index.language_code, files), strict=True)),
        )
        gold_pairs = {
            language: _read(file, (codes[language], to), swap, encoding)
            for language, file in files.items()
        }
        with progress_bars() as progress:
            tags: dict[str, str] | None = read_tags(pos, encoding) if pos else None
            if pos_text:
                lines = ((line, None) for line in read_lines(pos_text, encoding))
                tags = majority_tags(lines, spacy_model, progress)
            elif pos_pages:
                pages = index.page_sentences("en" if "en" in codes.values() else to)
                tags = majority_tags(pages, spacy_model, progress)
            report = index.report(
                gold_pairs,
                to,
                methods=_split(methods) or (usual if has_pictures else None),
                indexes=others,
                scores=[Scores(name, encoding=encoding) for name in scores or ()],
                by=kinds,
                groups=dict(map(_group, groups or ())),
                tags=tags,
                progress=progress,
                candidates=candidates,
                ties=ties,
                gold=gold,
                missing=missing,
                keep_alike=keep_alike,
                match_case=match_case,
                drop_shared_images=drop_shared_images,
                max_images=max_images,
                search=search,
                exact=exact,
            )
        _warn_of_gaps(report)
        if as_json:
            _show_json(report)
        else:
            _show(report, metric)
        for output in outputs.write(report, index.write_html, metric):
            warn(f"Wrote {output}.")


def _split(values: Iterable[str] | None) -> list[str]:
    return [part.strip() for value in values or () for part in value.split(",")]


def _group(text: str) -> tuple[str, list[str]]:
    name, _, languages = text.rpartition("=")
    if not name or not languages:
        raise InputError(f'"{text}" is no group: write it as NAME=fr,de.')
    return name, _split([languages])


def _read(file: Path, codes: tuple[str, str], swap: bool, encoding: str) -> Dictionary:
    dictionary = read_dictionary(file, codes, swap=swap, encoding=encoding)
    for cause, count in Counter(row.cause for row in dictionary.skipped).items():
        first = next(row.line for row in dictionary.skipped if row.cause == cause)
        others = f", and {count - 1:,} more like it" if count > 1 else ""
        warn(f"{file}: skipped line {first}, which has {cause}{others}.")
    return dictionary


def _warn_of_gaps(report: Report) -> None:
    for code, count in {each.source: each.trained_words for each in report.evaluations}.items():
        if count:
            warn(f"Left out {counted(count, f'{code} word')} that a model was trained on.")
    for each in report.evaluations:
        if each.model is None and each.answered < each.evaluated:
            warn(
                f"{each.system} offers a candidate for {each.answered:,} of "
                f"{counted(each.evaluated, f'{named(each.source)} word')}. The rest count as wrong."
            )
        unlisted = sum(bool(one.predicted and not one.found) for one in each.word_results)
        if each.method == GLOSS.name and unlisted:
            warn(
                f"{each.system} can offer no right translation of "
                f"{counted(unlisted, f'{named(each.source)} word')}. They count as wrong."
            )


def _show_json(report: Report) -> None:
    for evaluation in report.evaluations:
        fields = fields_of(replace(evaluation, word_results=()))
        del fields["word_results"]
        say_json(dict.fromkeys(("method", "model", "from", "to")) | fields)
    for average in report.averages:
        say_json(dict.fromkeys(("method", "model", "group")) | fields_of(average))


def _show(report: Report, metric: Metric) -> None:
    for table in tables(report, metric):
        say(table.title)
        say_table(table.headings, table.rows, table.text_columns)
        say()
    say(models_line(report))
    say("Protocol")
    for name, text in report.evaluations[0].protocol.describe().items():
        say(f"  {name:<12} {text}")
