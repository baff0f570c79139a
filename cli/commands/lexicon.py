from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cli import options
from cli.output import counted, say, say_json
from cli.progress import progress_bars
from engine.files.write_rows import Format, format_of
from engine.options import Search
from engine.results.lexicon import ReviewUse
from engine.results.lookups import DOUBTFUL_BELOW


def lexicon(
    source: options.From,
    output: Annotated[
        Path,
        typer.Option(
            "-o",
            "--output",
            help="A .tsv, .csv, .parquet, .jsonl or .txt (MUSE) file; or, with pictures, "
            "an .html, .apkg (Anki) or .lift one.",
        ),
    ],
    target: options.To = "en",
    k: Annotated[
        int | None, typer.Option("-k", help="Translations a word. Default: 5, or 1 with pictures.")
    ] = None,
    min_confidence: Annotated[
        float, typer.Option(help="Keep only entries this confident, from 0 to 1.")
    ] = 0,
    most_concrete: Annotated[
        float,
        typer.Option(metavar="SHARE", help="Keep only this share of the words, such as 0.25."),
    ] = 1,
    reviews: Annotated[
        ReviewUse,
        typer.Option(
            help="Let reviews override the ranking, write only accepted pairs, or neither."
        ),
    ] = ReviewUse.OVERRIDE,
    form: Annotated[
        Format | None, typer.Option("--format", help="Default: by the file's name.")
    ] = None,
    method: options.MethodChoice = None,
    search: options.SearchChoice = Search.SCAN,
    min_concreteness: options.MinConcreteness = None,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Write every word's translations: a table, a picture dictionary, an Anki deck or LIFT."""
    form = form or format_of(output)
    with options.open_index(place) as index, progress_bars() as progress:
        summary = index.publish(
            output,
            source,
            target,
            form=form,
            k=k,
            min_confidence=min_confidence,
            most_concrete=most_concrete,
            reviews=reviews,
            method=method,
            search=search,
            min_concreteness=min_concreteness,
            progress=progress,
        )
    if as_json:
        say_json(asdict(summary))
        return
    entries, words = counted(summary.entries, "translation"), counted(summary.words, "word")
    say(f"Wrote {entries} of {words} to {output}.")
    if summary.accepted:
        say(f"Accepted in review: {summary.accepted:,}.")
    if summary.doubtful:
        say(
            f"Doubtful, with a confidence under {DOUBTFUL_BELOW}: {summary.doubtful:,}. "
            f"Review them, or leave them out with --min-confidence {DOUBTFUL_BELOW}."
        )
    if summary.pictures and form == Format.LIFT:
        say(f"Its pictures are in {output.with_name('pictures')}. Keep the two together.")
    if summary.phrases_left_out:
        say(f"Left out {summary.phrases_left_out:,} with a space, which MUSE files cannot hold.")
