from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cli import options
from cli.output import counted, say, say_json, warn
from cli.progress import progress_bars
from engine.files.rows import DEFAULT_ENCODING
from index_config.errors import InputError

if TYPE_CHECKING:
    from ingest import IngestSummary, Source

SKIPS_SHOWN = 3
app = typer.Typer(help="Add words and their images to an index.", no_args_is_help=True)


@app.command()
def folder(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Holds DIR/<word>/<images>.")],
    lang: options.Lang,
    model: options.Model = None,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Ingest a folder that has a subfolder of images for each word."""
    from ingest import Folder

    _run(Folder(folder), lang, model, place, as_json)


@app.command()
def table(
    file: Annotated[Path, typer.Argument(help="Columns word and image, a path relative to FILE.")],
    lang: options.Lang,
    model: options.Model = None,
    encoding: options.Encoding = DEFAULT_ENCODING,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Ingest a table (TSV, CSV or workbook) of words and image files."""
    from ingest import Table

    _run(Table(file, encoding), lang, model, place, as_json)


@app.command()
def vectors(
    file: Annotated[Path, typer.Argument(help="Parquet, with the columns word and vector.")],
    lang: options.Lang,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The model that made them: any label. Exports name theirs."
        ),
    ] = None,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Ingest image vectors that were computed elsewhere."""
    from ingest import Vectors

    _run(Vectors(file), lang, model, place, as_json)


def _run(source: Source, lang: str, model: str | None, place: str | None, as_json: bool) -> None:
    try:
        with options.open_index(place) as index, progress_bars() as progress:
            summary = index.ingest(source, lang, model=model, progress=progress)
    except KeyboardInterrupt:
        warn("Interrupted. Run the same command again to finish: no image is embedded twice.")
        raise typer.Exit(130) from None
    if as_json:
        say_json(asdict(summary))
    else:
        _show(summary)
    if not summary.added and not summary.already_indexed:
        raise InputError(f"Nothing in {source} could be ingested: {', '.join(summary.skipped)}.")


def _show(summary: IngestSummary) -> None:
    device = f" on {summary.device}" if summary.device else ""
    say(
        f"{summary.lang}: added {counted(summary.added, 'image')} in {summary.seconds:.1f} s "
        f"({summary.embedded:,} embedded{device}); {summary.already_indexed:,} already indexed; "
        f"{sum(summary.skipped.values()):,} skipped"
    )
    for cause, count in summary.skipped.items():
        say(f"  {cause}: {count:,}")
        examples = [skip.origin for skip in summary.skips if skip.cause == cause][:SKIPS_SHOWN]
        for origin in examples:
            say(f"    {origin}")
        if count > len(examples):
            say(f"    and {count - len(examples):,} more (--json lists the first thousand)")
