import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cli import options
from cli.commands.remove import show_removals
from cli.fields import fields_of
from cli.output import counted, say, say_json, say_table
from engine.files.write_rows import write_records
from engine.results.reviews import ImageQuality, PrunePlan, Review, Verdict
from index_config.errors import InputError, UnknownLanguageError, UnknownWordError

if TYPE_CHECKING:
    from engine import Index

app = typer.Typer(
    help="Judge translations and pictures, and use the decisions. `engine serve` is quicker.",
    no_args_is_help=True,
)

Word = Annotated[str, typer.Argument(help="An indexed word.")]
Translation = Annotated[str, typer.Argument(help="Its translation, indexed or not.")]
Sense = Annotated[
    str | None,
    typer.Option(metavar="N", help="Its number or label, if the word has several senses."),
]
Reviewer = Annotated[
    str, typer.Option(metavar="NAME", envvar="PICTOLEX_REVIEWER", help="Who is deciding.")
]
Settle = Annotated[bool, typer.Option("--settle", help="Overrule reviewers who differ.")]


@app.command()
def accept(
    word: Word,
    translation: Translation,
    source: options.From,
    target: options.To = "en",
    sense: Sense = None,
    reviewer: Reviewer = "",
    settle: Settle = False,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Say that a translation is right."""
    with options.open_index(place) as index:
        review = index.accept(
            word, translation, source, target, sense=sense, reviewer=reviewer, settle=settle
        )
        _show_decision(index, review, as_json)


@app.command()
def reject(
    word: Word,
    translation: Translation,
    source: options.From,
    target: options.To = "en",
    sense: Sense = None,
    reviewer: Reviewer = "",
    settle: Settle = False,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Say that a translation is wrong."""
    with options.open_index(place) as index:
        review = index.reject(
            word, translation, source, target, sense=sense, reviewer=reviewer, settle=settle
        )
        _show_decision(index, review, as_json)


@app.command()
def correct(
    word: Word,
    translation: Annotated[str, typer.Argument(help="The wrong translation.")],
    correction: Annotated[str, typer.Argument(help="The right one.")],
    source: options.From,
    target: options.To = "en",
    sense: Sense = None,
    reviewer: Reviewer = "",
    settle: Settle = False,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Replace a wrong translation with the right one."""
    with options.open_index(place) as index:
        review = index.correct(
            word,
            translation,
            correction,
            source,
            target,
            sense=sense,
            reviewer=reviewer,
            settle=settle,
        )
        _show_decision(index, review, as_json)


@app.command()
def picture(
    word: Word,
    content_hash: Annotated[str, typer.Argument(help="As `engine status --json` gives it.")],
    good: Annotated[bool, typer.Option("--good/--bad", help="Whether it suits the word.")],
    lang: options.Lang,
    reviewer: Reviewer = "",
    settle: Settle = False,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Mark a picture good or bad for its word."""
    with options.open_index(place) as index:
        review = index.judge_picture(
            word, content_hash, lang, good=good, reviewer=reviewer, settle=settle
        )
        _show_decision(index, review, as_json)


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
        _show(index, index.reviews(source, target), as_json)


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
        _show(index, [undone], as_json)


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
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask, even at a terminal.")] = False,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Remove the pictures that stand judged bad. An untranslated word with no other goes too."""
    with options.open_index(place) as index:
        plan = index.prune_plan(lang)
        if not as_json:
            _show_plan(plan)
        if dry_run:
            for each in plan.pictures if as_json else ():
                say_json(vars(each) | {"word_goes": each.word in plan.words_going})
            return
        if plan.pictures and not (yes or as_json) and sys.stdin.isatty():
            typer.confirm("Remove them? This cannot be undone.", abort=True)
        show_removals([index.prune(lang, plan.pictures, words_going=plan.words_going)], as_json)


def _show_plan(plan: PrunePlan) -> None:
    if not plan.pictures:
        say("No picture stands judged bad.")
        return
    rows = [(each.word, each.content_hash) for each in plan.pictures]
    say_table(("word", "content hash"), rows, text_columns=2)
    if plan.words_going:
        say(f"These words have no other picture, and go too: {', '.join(plan.words_going)}.")
    if plan.words_kept:
        say(f"These stay in the dictionary without a picture: {', '.join(plan.words_kept)}.")


def _show_decision(index: "Index", review: Review, as_json: bool) -> None:
    _show(index, [review], as_json)
    if as_json:
        return
    sides = review.source, review.target or "en"
    standing = index.standing(review.word, *sides, sense=review.sense)
    things = {review.translation, review.correction, review.content_hash}
    for thing in sorted(things.intersection(standing.disputed + standing.disputed_pictures)):
        said = ", ".join(
            f"{each.reviewer or 'someone unnamed'} says {each.verdict}"
            for each in standing.opinions
            if thing in (each.translation, each.content_hash)
        )
        say(f'"{thing}" is disputed: {said}.')
        say("No verdict on it stands until they agree, or one decides with --settle.")


def _show(index: "Index", reviews: Sequence[Review], as_json: bool) -> None:
    if as_json:
        for each in reviews:
            say_json(fields_of(each))
    elif reviews:
        senses = cache(partial(_sense_numbers, index))
        rows = [
            (
                *(each.id, each.time, each.source, each.target),
                each.word + senses(each.word, each.source).get(each.sense, ""),
                *(each.verdict, _subject(each), each.reviewer),
            )
            for each in reviews
        ]
        say_table(("id", "time", "from", "to", "word", "verdict", "on", "by"), rows, text_columns=8)
    else:
        say("There are no decisions yet.")


def _sense_numbers(index: "Index", word: str, lang: str) -> dict[str, str]:
    with suppress(UnknownLanguageError, UnknownWordError):
        if len(senses := index.senses(word, lang)) > 1:
            return {each.id: f" (sense {each.number})" for each in senses}
    return {}


def _subject(review: Review) -> str:
    if review.verdict == Verdict.CORRECTED:
        return f"{review.translation} -> {review.correction}"
    return review.translation or f"picture {review.content_hash}"
