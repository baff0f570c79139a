from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cli import options
from cli.fields import fields_of
from cli.output import say, say_json, say_table
from cli.progress import progress_bars
from engine.concreteness.trained import Features
from engine.files.rows import DEFAULT_ENCODING

app = typer.Typer(help="How concrete words are, from 1 to 5.", no_args_is_help=True)


@app.command()
def train(
    ratings: Annotated[
        Path, typer.Argument(help="A table with columns word and rating (or Conc.M).")
    ],
    lang: options.Lang = "en",
    word_vectors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A .vec file, to compare all three inputs.")
    ] = None,
    features: Annotated[
        Features,
        typer.Option(help="What rates the words that have a vector. Images rate the rest."),
    ] = Features.IMAGES,
    encoding: options.Encoding = DEFAULT_ENCODING,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Learn concreteness from human ratings, and rate every word of every language."""
    with options.open_index(place) as index, progress_bars() as progress:
        result = index.train_concreteness(
            ratings,
            lang,
            word_vectors=word_vectors,
            features=features,
            encoding=encoding,
            progress=progress,
        )
    if as_json:
        say_json(asdict(result))
        return
    say(f"Held out in five folds, on {result.words:,} rated {result.lang} words:")
    rows = [(f"perceptron on {name}", f"{value:.3f}") for name, value in result.by_features.items()]
    say_table(
        ("estimate", "Spearman"), [*rows, ("dispersion", f"{result.dispersion_spearman:.3f}")]
    )
    languages = ", ".join(result.rated_languages)
    say(f"Stored the perceptron on {result.features}, and rated {languages}.")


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
            say_json(fields_of(entry) | {"images": len(entry.images)})
        return
    rows = [
        (entry.word, entry.concreteness_source, f"{entry.concreteness:.2f}", str(len(entry.images)))
        for entry in entries
    ]
    say_table(("word", "source", "concreteness", "images"), rows, text_columns=2)
