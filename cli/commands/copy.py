from dataclasses import asdict
from typing import Annotated

import typer

from cli import options
from cli.output import counted, say, say_json, warn
from cli.progress import progress_bars
from index_config.languages import named


def copy(
    destination: Annotated[
        str, typer.Argument(help="A folder or a URL: a new index, or one to merge into.")
    ],
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Copy an index to a folder or a Qdrant server, without embedding again."""
    with options.open_index(place) as index, progress_bars() as progress:
        copied = index.copy(destination, progress=progress)
    for each in copied:
        if as_json:
            say_json(asdict(each))
        else:
            images, words = counted(each.images, "image"), counted(each.words, "word")
            say(f"{named(each.lang)}: {images} of {words}; {each.added:,} were new there.")
            if each.pruned:
                say(f"  Left out {counted(each.pruned, 'image')} that review had pruned there.")
            if each.others:
                say(f"  Kept {counted(each.others, 'image')} there that this index lacks.")
    for name in sorted({name for each in copied for name in each.models_kept}):
        warn(f"The destination has its own {name}, and keeps it.")
