from dataclasses import asdict

import typer

from cli import options
from cli.output import counted, say, say_json, warn
from cli.progress import progress_bars


def check(place: options.IndexPlace = None, as_json: options.AsJson = False) -> None:
    """Verify an index, and repair what can be derived."""
    with options.open_index(place) as index, progress_bars() as progress:
        result = index.check(progress=progress)
    if as_json:
        say_json(asdict(result))
    else:
        for each in result.findings:
            verdict = "Repaired" if each.repaired else "Not repaired"
            say(f"{verdict}: {f'{each.lang}: ' if each.lang else ''}{each.problem}.")
        if result.ok:
            images, words = counted(result.images, "image"), counted(result.words, "word")
            say(f"The index is sound: {images} of {words}.")
    if not result.ok:
        warn("Error: the index has damage that cannot be derived again.")
        raise typer.Exit(1)
