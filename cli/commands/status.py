from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from cli import options
from cli.output import say, say_json, say_table, warn
from engine.export.items import write_items
from engine.results.items import Status
from index_config.errors import InputError
from index_config.languages import named
from index_config.place import is_url


def status(
    lang: options.Lang,
    only: Annotated[
        Status | None, typer.Option("--status", help="List the items with this one.")
    ] = None,
    word: Annotated[str | None, typer.Option(help="List this word's items.")] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="A .tsv, .csv, .parquet or .jsonl file.")
    ] = None,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Show what became of each ingested item, and its credit."""
    with options.open_index(place) as index:
        if next(index.items(lang), None) is None:
            here = " from this machine, and statuses stay with the worker" * is_url(index.place)
            language = named(index.language_code(lang))
            raise InputError(f"Nothing has been ingested into {language}{here}.")
        items = index.items(lang, only, word)
        if output:
            write_items(items, output)
            warn(f"Wrote {output}.")
        elif as_json:
            for item in items:
                say_json(vars(item))
        elif only or word:
            listed = [
                (item.word, item.status, item.cause, item.origin, str(item.rank)) for item in items
            ]
            say_table(("word", "status", "cause", "origin", "rank"), listed, text_columns=4)
        else:
            counts = Counter((item.status, item.cause, "yes" * item.retryable) for item in items)
            totals = [(*key, f"{count:,}") for key, count in counts.most_common()]
            say_table(("status", "cause", "retryable", "items"), totals, text_columns=3)
            say("List them with --status or --word, or export them with -o.")
