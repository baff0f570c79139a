from pathlib import Path
from typing import Annotated

import typer

from cli import options
from cli.output import counted, say, say_json

app = typer.Typer(help="Write an index's contents to a file.", no_args_is_help=True)


@app.command()
def vectors(
    lang: options.Lang,
    output: Annotated[Path, typer.Option("-o", "--output", help="The Parquet file to write.")],
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Write a language's vectors and their origins, in the form that `ingest vectors` reads."""
    with options.open_index(place) as index:
        count = index.export_vectors(lang, output)
    if as_json:
        say_json({"file": str(output), "vectors": count})
    else:
        say(f"Wrote {counted(count, 'vector')} to {output}.")
