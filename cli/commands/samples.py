from pathlib import Path
from typing import Annotated

import typer

from cli import options
from cli.output import counted, say, say_json


def samples(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")] = Path(
        "pictolex-samples"
    ),
    as_json: options.AsJson = False,
) -> None:
    """Write a few pictures, a spreadsheet and a gold dictionary to practise on."""
    from ingest.samples import write_samples

    files = write_samples(folder)
    if as_json:
        say_json({"folder": str(folder), "files": files})
    else:
        say(f"Wrote {counted(files, 'file')} to {folder}. CREDITS.md there credits the drawings.")
