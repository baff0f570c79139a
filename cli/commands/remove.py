from collections.abc import Iterable
from dataclasses import asdict
from typing import Annotated

import typer

from cli import options
from cli.output import counted, say, say_json
from engine.results.items import Removal
from index_config.languages import named

app = typer.Typer(
    help="Remove an image, a word, a list of words or a language.", no_args_is_help=True
)


@app.command()
def image(
    image: Annotated[
        str, typer.Argument(help="The image's file, recorded origin or content hash.")
    ],
    lang: options.AnyLang = None,
    word: Annotated[str | None, typer.Option(help="One word. Default: all that have it.")] = None,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Remove an image. A word that has no other goes with it."""
    with options.open_index(place) as index:
        show_removals(index.remove_image(image, lang, word), as_json)


@app.command()
def word(
    words: Annotated[
        list[str], typer.Argument(metavar="WORD...", help="Spelt exactly as indexed.")
    ],
    lang: options.Lang,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Remove words with their images."""
    with options.open_index(place) as index:
        show_removals([index.remove_words(words, lang)], as_json)


@app.command()
def language(
    lang: Annotated[str, typer.Argument(metavar="L", help="A code or a name.")],
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Remove a whole language."""
    with options.open_index(place) as index:
        show_removals([index.remove_language(lang)], as_json)


@app.command("list")
def word_list(
    lang: options.Lang,
    file: Annotated[
        str | None, typer.Argument(help="As `engine info` shows it. Default: every list.")
    ] = None,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Remove words that were ingested without pictures."""
    with options.open_index(place) as index:
        show_removals([index.remove_list(lang, file)], as_json)


def show_removals(removals: Iterable[Removal], as_json: bool) -> None:
    for each in removals:
        if as_json:
            say_json(asdict(each))
        else:
            images, words = counted(each.images, "image"), counted(each.words, "word")
            say(f"{named(each.lang)}: removed {images} and {words}.")
