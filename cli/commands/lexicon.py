from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cli import options
from cli.output import counted, say, say_json
from cli.progress import progress_bars
from engine.export.rows import Format, format_of
from engine.search.options import Method, Search
from index_config.layout import check_writable


def lexicon(
    source: options.From,
    output: Annotated[
        Path,
        typer.Option("-o", "--output", help="A .tsv, .csv, .parquet, .jsonl or .txt (MUSE) file."),
    ],
    target: options.To = "en",
    k: options.Count = 5,
    min_confidence: Annotated[
        float, typer.Option(help="Keep only entries this confident, from 0 to 1.")
    ] = 0,
    most_concrete: Annotated[
        float,
        typer.Option(metavar="SHARE", help="Keep only this share of the words, such as 0.25."),
    ] = 1,
    form: Annotated[
        Format | None, typer.Option("--format", help="Default: by the file's name.")
    ] = None,
    method: options.MethodChoice = Method.CALIBRATED,
    search: options.SearchChoice = Search.SCAN,
    min_concreteness: options.MinConcreteness = None,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Write every word's translations, each with a confidence."""
    from engine.export.lexicon import write_lexicon

    form = form or format_of(output)
    check_writable(output)
    with options.open_index(place) as index, progress_bars() as progress:
        entries = index.lexicon(
            source,
            target,
            k=k,
            min_confidence=min_confidence,
            most_concrete=most_concrete,
            method=method,
            search=search,
            min_concreteness=min_concreteness,
            progress=progress,
        )
        summary = write_lexicon(entries, output, form)
    if as_json:
        say_json(asdict(summary))
        return
    entry_count, word_count = (
        counted(summary.entries, "translation"),
        counted(summary.words, "word"),
    )
    say(f"Wrote {entry_count} of {word_count} to {output}.")
    if summary.phrases_left_out:
        say(f"Left out {summary.phrases_left_out:,} with a space, which MUSE files cannot hold.")
