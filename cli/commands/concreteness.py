from typing import Annotated

import typer

from cli import options
from cli.output import say_json, say_table

app = typer.Typer(help="How concrete words are, from 1 to 5.", no_args_is_help=True)


@app.command()
def show(
    words: Annotated[list[str], typer.Argument(metavar="WORD...")],
    lang: options.Lang,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Show words' concreteness and where it comes from."""
    with options.open_index(place) as index:
        entries = [entry for word in words for entry in index.entries(word, lang)]
    if as_json:
        for entry in entries:
            say_json(vars(entry) | {"images": len(entry.images)})
        return
    rows = [
        (entry.word, entry.concreteness_source, f"{entry.concreteness:.2f}", str(len(entry.images)))
        for entry in entries
    ]
    say_table(("word", "source", "concreteness", "images"), rows, text_columns=2)
