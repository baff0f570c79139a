from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cli import options
from cli.fields import fields_of
from cli.output import say, say_json, say_table
from cli.progress import progress_bars
from engine.files.dictionary import read_dictionary
from engine.files.rows import DEFAULT_ENCODING
from engine.results.training import HeldOut
from index_config.errors import InputError

app = typer.Typer(help="Join image scores with text or spelling.", no_args_is_help=True)


@app.command()
def train(
    dictionary: Annotated[Path, typer.Argument(help="Known translations, as for `engine eval`.")],
    source: options.From,
    target: options.To = "en",
    source_vectors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Word vectors of --from: .vec or .vec.gz.")
    ] = None,
    target_vectors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Word vectors of --to.")
    ] = None,
    scores: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Or a table of word, translation and score."),
    ] = None,
    swap: options.Swap = False,
    encoding: options.Encoding = DEFAULT_ENCODING,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Train the model behind `--method reranked`: text scores, reranked with images."""
    with options.open_index(place) as index, progress_bars() as progress:
        codes = index.language_code(source), index.language_code(target)
        result = index.train_reranker(
            read_dictionary(dictionary, codes, swap=swap, encoding=encoding),
            *codes,
            source_vectors=source_vectors,
            target_vectors=target_vectors,
            scores=scores,
            encoding=encoding,
            progress=progress,
        )
    if as_json:
        fields = fields_of(result)
        for model in fields.pop("models"):
            say_json(model | fields)
        return
    say(
        f"Top-1 / top-10 on {result.images_alone.evaluated:,} held-out words, among "
        f"{result.candidates:,} candidates:"
    )
    _show((result.images_alone, *result.models))
    say(f"Text scorer in each fold: {', '.join(result.text_scorers)}.")
    say(f"Stored the first fold's {result.stored}, for --method reranked.")
    _say_unseen(result.words_left)


@app.command()
def combine(
    source: options.From,
    dictionary: Annotated[
        Path | None, typer.Argument(help="Known translations, to learn or to judge the weights.")
    ] = None,
    target: options.To = "en",
    indexes: Annotated[
        list[str] | None,
        typer.Option(
            "--with", metavar="INDEX", help="Another index of these languages. Repeatable."
        ),
    ] = None,
    weights: Annotated[
        str | None,
        typer.Option(metavar="W,W...", help="For images, edit distance, then each other index."),
    ] = None,
    image_method: Annotated[
        str, typer.Option(metavar="M", help="calibrated, avgmax or maxmax.")
    ] = "calibrated",
    swap: options.Swap = False,
    encoding: options.Encoding = DEFAULT_ENCODING,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Set or learn the weights behind `--method combined`: images and edit distance."""
    try:
        given = None if weights is None else [float(weight) for weight in weights.split(",")]
    except ValueError:
        raise InputError(f'"{weights}" is no list of weights: write it as 1,0.5.') from None
    with options.open_index(place) as index, progress_bars() as progress:
        codes = index.language_code(source), index.language_code(target)
        gold = dictionary and read_dictionary(dictionary, codes, swap=swap, encoding=encoding)
        result = index.combine(
            *codes,
            dictionary=gold,
            weights=given,
            indexes=indexes or (),
            image_method=image_method,
            progress=progress,
        )
    if as_json:
        say_json(asdict(result))
        return
    if result.models:
        say(f"Top-1 / top-10 on {result.models[0].evaluated:,} held-out words:")
        _show(result.models)
    named = zip(("images", "edit", *(indexes or ())), result.weights, strict=True)
    listed = ", ".join(f"{name} {weight:g}" for name, weight in named)
    say(f"Stored for --method combined: {listed}.")
    if result.learnt:
        _say_unseen(result.words_left)


def _say_unseen(words: int) -> None:
    say(
        f"It has not seen {words:,} of the dictionary's indexed words, "
        "and `engine eval` will use those."
    )


def _show(models: Iterable[HeldOut]) -> None:
    rows = {
        each.model: {
            f"most concrete {share}": f"{part.top1:.3f} / {part.top10:.3f}"
            for share, part in each.most_concrete.items()
        }
        for each in models
    }
    headings = next(iter(rows.values()))
    say_table(("model", *headings), [(name, *cells.values()) for name, cells in rows.items()])
