from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from cli import options
from cli.commands.remove import show_removals
from cli.fields import fields_of
from cli.output import counted, say, say_json, say_table
from engine.files.write_rows import write_records
from engine.results.reviews import ImageQuality, Review, Verdict
from index_config.errors import InputError

app = typer.Typer(
    help="Judge translations and pictures, and use the decisions. `engine serve` is quicker.",
    no_args_is_help=True,
)

Word = Annotated[str, typer.Argument(help="An indexed word.")]
Translation = Annotated[str, typer.Argument(help="Its translation, indexed or not.")]


@app.command()
def accept(
    word: Word,
    translation: Translation,
    source: options.From,
    target: options.To = "en",
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Say that a translation is right."""
    with options.open_index(place) as index:
        _show([index.accept(word, translation, source, target)], as_json)


@app.command()
def reject(
    word: Word,
    translation: Translation,
    source: options.From,
    target: options.To = "en",
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Say that a translation is wrong."""
    with options.open_index(place) as index:
        _show([index.reject(word, translation, source, target)], as_json)


@app.command()
def correct(
    word: Word,
    translation: Annotated[str, typer.Argument(help="The wrong translation.")],
    correction: Annotated[str, typer.Argument(help="The right one.")],
    source: options.From,
    target: options.To = "en",
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Replace a wrong translation with the right one."""
    with options.open_index(place) as index:
        _show([index.correct(word, translation, correction, source, target)], as_json)


@app.command()
def picture(
    word: Word,
    content_hash: Annotated[str, typer.Argument(help="As `engine status --json` gives it.")],
    good: Annotated[bool, typer.Option("--good/--bad", help="Whether it suits the word.")],
    lang: options.Lang,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Mark a picture good or bad for its word."""
    with options.open_index(place) as index:
        _show([index.judge_picture(word, content_hash, lang, good=good)], as_json)


@app.command("list")
def list_reviews(
    source: Annotated[
        str | None, typer.Option("--from", metavar="L", help="Default: every language.")
    ] = None,
    target: Annotated[
        str | None, typer.Option("--to", metavar="L", help="Default: every language.")
    ] = None,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """List the decisions, oldest first."""
    with options.open_index(place) as index:
        _show(index.reviews(source, target), as_json)


@app.command()
def undo(
    review_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="From `list`. Default: the latest.")
    ] = None,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Take back a decision."""
    with options.open_index(place) as index:
        undone = index.undo_review(review_id)
    if not as_json:
        say("Undone:")
    _show([undone], as_json)


@app.command()
def export(
    source: options.From,
    output: Annotated[Path, typer.Option("-o", "--output", help="A .tsv or .csv file.")],
    target: options.To = "en",
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Write the accepted pairs as a dictionary, for `eval` and `rerank train`."""
    with options.open_index(place) as index:
        count = index.export_reviews(output, source, target)
    if as_json:
        say_json({"file": str(output), "pairs": count})
    else:
        say(f"Wrote {counted(count, 'pair')} to {output}.")


@app.command()
def quality(
    lang: options.AnyLang = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="Also write the table to this file.")
    ] = None,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Show the share of pictures judged good, by their word's concreteness."""
    with options.open_index(place) as index:
        codes = [lang] if lang else {each.source for each in index.reviews() if each.content_hash}
        rows = [row for code in sorted(codes) for row in index.image_quality(code)]
    if not any(row.judged for row in rows):
        raise InputError("No picture has been judged yet. Use the Review page of `engine serve`.")
    if output:
        write_records(output, ImageQuality, rows)
    if as_json:
        for row in rows:
            say_json(vars(row))
        return
    say_table(
        ("lang", "concreteness", "words", "judged", "good", "share"),
        [
            (
                row.lang,
                row.bucket,
                *(f"{count:,}" for count in (row.words, row.judged, row.good)),
                "-" if row.share_good is None else f"{row.share_good:.1%}",
            )
            for row in rows
        ],
        text_columns=2,
    )


@app.command()
def prune(
    lang: options.Lang,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list them.")] = False,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Remove the pictures that were judged bad. A word that has no other goes with them."""
    with options.open_index(place) as index:
        pairs = index.rejected_pictures(lang)
        removal = None if dry_run else index.remove_pictures(lang, pairs)
    if removal:
        show_removals([removal], as_json)
    elif as_json:
        for word, image in pairs:
            say_json({"word": word, "content_hash": image})
    else:
        say_table(("word", "content hash"), pairs, text_columns=2)


def _show(reviews: Sequence[Review], as_json: bool) -> None:
    if as_json:
        for each in reviews:
            say_json(fields_of(each))
    elif reviews:
        rows = [
            (each.id, each.time, each.source, each.target, each.word, each.verdict, _subject(each))
            for each in reviews
        ]
        say_table(("id", "time", "from", "to", "word", "verdict", "on"), rows, text_columns=7)
    else:
        say("There are no decisions yet.")


def _subject(review: Review) -> str:
    if review.verdict == Verdict.CORRECTED:
        return f"{review.translation} -> {review.correction}"
    return review.translation or f"picture {review.content_hash}"
