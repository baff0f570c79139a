from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cli import options
from cli.output import counted, say, say_json
from cli.progress import progress_bars
from engine.files.rows import DEFAULT_ENCODING
from index_config.languages import named


def words(
    file: Annotated[
        Path, typer.Argument(help="One word a line, or a table of words and English glosses.")
    ],
    lang: options.Lang,
    encoding: options.Encoding = DEFAULT_ENCODING,
    source_name: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Know the list again by this name, and not by its path."),
    ] = None,
    model: options.Model = None,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Words that have no pictures, to be offered as glosses."""
    from engine.embed.english import is_english
    from ingest.sources.words import Words

    with options.open_index(place) as index, progress_bars() as progress:
        source = Words(file, encoding, source_name)
        done = index.ingest(source, lang, model=model, progress=progress)
    if as_json:
        say_json(asdict(done))
        return
    say(
        f"{named(done.lang)}: the list has {counted(done.words, 'word')}, {done.glossed:,} with an "
        f"English gloss; {done.added:,} added, {done.changed:,} changed, {done.removed:,} removed."
    )
    if done.listed > done.words:
        say(f"With its other lists, the language has {done.listed:,} words without pictures.")
    if done.glossed < done.words and not is_english(done.lang):
        say("A model reads small languages poorly. A column of English glosses does better.")
