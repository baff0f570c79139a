from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from cli import options
from cli.output import counted, say, say_json, say_table, warn
from cli.progress import progress_bars
from engine.evaluation.pos import SPACY_MODEL, majority_tags, read_tags
from engine.evaluation.protocol import Breakdown, Candidates, Gold, Metric, Missing, Ties
from engine.evaluation.results import Report
from engine.evaluation.tables import tables
from engine.export.latex import write_latex
from engine.export.ranks import write_ranks
from engine.files.dictionary import Dictionary, read_dictionary
from engine.files.rows import DEFAULT_ENCODING, read_lines
from engine.files.write_rows import TABLE_FORMATS, format_of
from engine.methods.combined import IMAGE_METHODS
from engine.methods.registry import BUILT_IN
from engine.options import Search
from index_config.errors import InputError
from index_config.layout import check_writable

PLACEHOLDER = "{lang}"


def _list(name: str, metavar: str, text: str) -> object:
    return typer.Option(name, metavar=metavar, help=f"{text} Repeat it, or use commas.")


def _flag(name: str, text: str) -> object:
    return typer.Option(name, help=text)


def _file(name: str, text: str) -> object:
    return typer.Option(name, metavar="FILE", help=text)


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
        _list("--method", "M", f"Any of {', '.join(BUILT_IN)}. Default: calibrated."),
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
        _file("--report", "Write an HTML page, by default with every image method and breakdown."),
    ] = None,
    ranks: Annotated[
        Path | None, _file("--ranks", "Write each word's rank: .tsv or .parquet.")
    ] = None,
    latex: Annotated[Path | None, _file("--latex", "Write the tables as LaTeX.")] = None,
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
    match_case: Annotated[bool, _flag("--match-case", "Do not fold case.")] = False,
    drop_shared_images: Annotated[
        bool, _flag("--drop-shared-images", "Leave out images that both languages have.")
    ] = False,
    max_images: Annotated[int | None, typer.Option(help="Use only a word's first images.")] = None,
    search: options.SearchChoice = Search.SCAN,
    exact: Annotated[bool, _flag("--exact", "Score every candidate exactly. Slow.")] = False,
    swap: options.Swap = False,
    encoding: options.Encoding = DEFAULT_ENCODING,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Measure translation accuracy against gold dictionaries."""
    for output in filter(None, (page, ranks, latex)):
        check_writable(output)
    if ranks:
        format_of(ranks, TABLE_FORMATS)
    if sum(map(bool, (pos, pos_text, pos_pages))) > 1:
        raise InputError("Give only one of --pos, --pos-text and --pos-pages.")

    if Breakdown.POS in _split(by) and not (pos or pos_text or pos_pages):
        raise InputError(
            "Accuracy by part of speech needs tags: give --pos, --pos-text or --pos-pages."
        )
    with options.open_index(place) as index:
        index.words(target)
        gold_files, to = {}, index.language_code(target)
        for language, file in _pair_up(_split(sources), dictionaries):
            if (code := index.language_code(language)) in gold_files:
                raise InputError(
                    f"{code} is given twice: evaluate one dictionary for each language."
                )
            gold_files[code] = read_dictionary(file, (code, to), swap=swap, encoding=encoding)
            _warn_of_skipped_rows(file, gold_files[code])

        with progress_bars() as progress:
            tags = read_tags(pos, encoding) if pos else None
            if pos_text:
                lines = ((line, None) for line in read_lines(pos_text, encoding))
                tags = majority_tags(lines, spacy_model, progress)
            elif pos_pages:
                pages = index.page_sentences("en" if "en" in gold_files else to)
                tags = majority_tags(pages, spacy_model, progress)
            kinds = _split(by) or [kind for kind in Breakdown if page and kind != Breakdown.POS]
            report = index.report(
                gold_files,
                to,
                methods=_split(methods) or (list(IMAGE_METHODS) if page else ["calibrated"]),
                by=[*kinds, Breakdown.POS] if tags else kinds,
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
        for code, count in {each.source: each.trained_words for each in report.evaluations}.items():
            if count:
                warn(f"Left out {counted(count, f'{code} word')} that a model was trained on.")
        if as_json:
            _show_json(report)
        else:
            _show(report, metric)
        if page:
            index.write_html(report, page, metric)
    if ranks:
        write_ranks(report, ranks)
    if latex:
        write_latex(report, latex, metric)
    for output in filter(None, (page, ranks, latex)):
        warn(f"Wrote {output}.")


def _split(values: Iterable[str] | None) -> list[str]:
    return [part.strip() for value in values or () for part in value.split(",")]


def _pair_up(languages: Sequence[str], files: Sequence[str]) -> list[tuple[str, Path]]:
    if len(files) == 1 and PLACEHOLDER in files[0]:
        files = [files[0].replace(PLACEHOLDER, language) for language in languages]
    if len(files) != len(languages):
        raise InputError(
            f"There are {counted(len(languages), 'language')} but {counted(len(files), 'file')}. "
            f"Give one dictionary for each --from, in order, or one name with {PLACEHOLDER} in it."
        )
    return list(zip(languages, map(Path, files), strict=True))


def _group(text: str) -> tuple[str, list[str]]:
    name, _, languages = text.rpartition("=")
    if not name or not languages:
        raise InputError(f'"{text}" is no group: write it as NAME=fr,de.')
    return name, _split([languages])


def _warn_of_skipped_rows(file: Path, dictionary: Dictionary) -> None:
    for cause, count in Counter(row.cause for row in dictionary.skipped).items():
        first = next(row.line for row in dictionary.skipped if row.cause == cause)
        others = f", and {count - 1:,} more like it" if count > 1 else ""
        warn(f"{file}: skipped line {first}, which has {cause}{others}.")


def _show_json(report: Report) -> None:
    for evaluation in report.evaluations:
        fields = asdict(replace(evaluation, word_results=()))
        del fields["word_results"]
        languages = {"from": fields.pop("source"), "to": fields.pop("target")}
        say_json({"method": evaluation.method} | languages | fields)
    for average in report.averages:
        say_json({"method": average.method, "group": average.group} | asdict(average))


def _show(report: Report, metric: Metric) -> None:
    for table in tables(report, metric):
        say(table.title)
        say_table(table.headings, table.rows, table.text_columns)
        say()
    say("Protocol")
    for name, text in report.evaluations[0].protocol.describe().items():
        say(f"  {name:<12} {text}")
