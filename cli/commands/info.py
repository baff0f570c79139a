from dataclasses import asdict, astuple
from typing import Annotated

import typer

from cli import options
from cli.output import counted, say, say_json, say_table
from engine.results.index import IndexInfo
from engine.results.words import WordHealth
from index_config.languages import named


def info(
    health: Annotated[
        str | None, typer.Option(metavar="L", help="List this language's words that have a flaw.")
    ] = None,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Show an index's model, languages and word health."""
    from engine.lookup.health import FEW_IMAGES

    with options.open_index(place) as index:
        if health:
            flawed = [
                each
                for each in index.health(health)
                if each.images < FEW_IMAGES or each.near_duplicates or each.shared_images
            ]
            _show_words(flawed, as_json)
        elif as_json:
            say_json(asdict(index.info()))
        else:
            _show(index.info(), FEW_IMAGES)


def _show(found: IndexInfo, few: int) -> None:
    say(f"Index         {found.path} (format {found.format_version})")
    say(f"Model         {found.model} ({found.dimension} dimensions)")
    say(f"Concreteness  {found.concreteness_source}, from 1 to 5")
    say()
    rows = [
        (named(code), *(f"{count:,}" for count in astuple(each)))
        for code, each in found.languages.items()
    ]
    health = (f"words under {few} images", "near-duplicates", "in another language")
    say_table(("language", "words", "images", *health), rows)
    for code, each in found.word_lists.items():
        words = counted(each.words, "word")
        say(f"{named(code)}: {words} without pictures, from {', '.join(each.files)}")
    for code in found.unfinished:
        write = f"A write to {named(code)} is running or was interrupted"
        say(f"{write}. Running it again finishes it.")


def _show_words(words: list[WordHealth], as_json: bool) -> None:
    if as_json:
        for word in words:
            say_json(vars(word))
    else:
        rows = [list(map(str, vars(word).values())) for word in words]
        say_table(("word", "images", "near-duplicates", "in another language"), rows)
