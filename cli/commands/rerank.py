from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cli import options
from cli.fields import fields_of
from cli.output import counted, say, say_json, say_table, warn
from cli.progress import progress_bars
from engine.files.dictionary import read_dictionary
from engine.files.rows import DEFAULT_ENCODING
from engine.results.training import Alignment, HeldOut, Pictured
from index_config.errors import InputError
from index_config.languages import named

app = typer.Typer(help="Join image scores with text or spelling.", no_args_is_help=True)
KINDS: dict[str, str] = {
    Pictured.BOTH: "with pictures, as has a translation",
    Pictured.WORD: "with pictures, but no translation has",
    Pictured.NONE: "without pictures",
}


@app.command()
def train(
    source: options.From,
    dictionary: Annotated[
        Path | None,
        typer.Argument(
            help="Known translations, as for `engine eval`. Without them, the word vectors are "
            "aligned from the pictures and any accepted reviews."
        ),
    ] = None,
    target: options.To = "en",
    source_vectors: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Word vectors of --from, such as a .vec file."),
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
            read_dictionary(dictionary, codes, swap=swap, encoding=encoding)
            if dictionary
            else None,
            *codes,
            source_vectors=source_vectors,
            target_vectors=target_vectors,
            scores=scores,
            encoding=encoding,
            progress=progress,
        )
    if isinstance(result, Alignment):
        say_json(fields_of(result)) if as_json else _say_alignment(result)
        return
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


@app.command("eval")
def evaluate(
    dictionary: Annotated[Path, typer.Argument(help="Known translations, as for `engine eval`.")],
    source: options.From,
    target: options.To = "en",
    swap: options.Swap = False,
    encoding: options.Encoding = DEFAULT_ENCODING,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Measure `--method reranked` on words with pictures and without, among all that it offers."""
    with options.open_index(place) as index, progress_bars() as progress:
        codes = index.language_code(source), index.language_code(target)
        gold = read_dictionary(dictionary, codes, swap=swap, encoding=encoding)
        result = index.eval_reranker(gold, *codes, progress=progress)
    if as_json:
        say_json(fields_of(result))
        return
    say(f"Accuracy of reranked among {result.candidates:,} candidates, with pictures or without:")
    rows = [
        (KINDS[kind], f"{each.evaluated:,}", f"{each.top1:.3f}", f"{each.top10:.3f}")
        for kind, each in result.by_pictures.items()
    ]
    say_table(("kind of word", "words", "top-1", "top-10"), rows)
    say(
        f"Left out: pairs spelt alike, {counted(result.trained_words, 'word')} that the model "
        f"learnt from, and {result.unknown_words:,} for which it lacks the word or every "
        "translation."
    )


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


def _say_alignment(result: Alignment) -> None:
    accepted = counted(result.accepted_pairs, "accepted translation")
    say(
        f"Aligned the word vectors from the pictures of {counted(result.pictured_words, 'word')}"
        f"{f' and {accepted}' if result.accepted_pairs else ''}, and then from "
        f"{counted(result.self_learnt_pairs, 'pair')} found by self-learning."
    )
    say(
        f"For {result.agreed:,} of {result.held_out:,} held-out words, the vectors' ten best held "
        f"the pictures' guess{' or an accepted translation' if result.accepted_pairs else ''}."
    )
    say(
        f"Stored for --method reranked, with vectors for {result.source_words:,} "
        f"{named(result.source)} and {result.target_words:,} {named(result.target)} words."
    )
    if result.trained_words:
        say(f"Evaluations will leave out {counted(result.trained_words, 'reviewed word')}.")
    say(
        "Accuracy has not been measured. With a dictionary, run: "
        f"engine rerank eval DICTIONARY --from {result.source} --to {result.target}"
    )
    if result.weak:
        warn(
            "The vectors and the pictures seldom agree, so the vectors count for less, and words "
            "without pictures may be translated badly. Add pictured words or accept some "
            "translations, and train again."
        )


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
