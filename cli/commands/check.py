from dataclasses import asdict
from typing import Annotated

import typer

from cli import options
from cli.flags import with_flags
from cli.output import counted, say, say_json, warn
from cli.progress import progress_bars
from index_config.languages import named


def check(
    context: typer.Context,
    accept_loss: Annotated[
        bool,
        typer.Option(
            "--accept-loss",
            help="Keep what can be read of damaged side files and models, and go on.",
        ),
    ] = False,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Verify an index, and restore what is damaged from a sound copy."""
    with options.open_index(place) as index, progress_bars() as progress:
        result = index.check(accept_loss=accept_loss, progress=progress)
    if as_json:
        say_json(asdict(result))
    else:
        for each in result.findings:
            verdict = "Repaired" if each.repaired else "Not repaired"
            problem = with_flags(each.problem, context.command)
            say(f"{verdict}: {f'{named(each.lang)}: ' if each.lang else ''}{problem}.")
        if result.ok:
            images, words = counted(result.images, "image"), counted(result.words, "word")
            say(f"The index is sound: {images} of {words}.")
    if not result.ok:
        warn("Error: the index has damage that cannot be derived again.")
        raise typer.Exit(1)
