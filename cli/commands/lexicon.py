from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from cli import options
from cli.output import counted, say, say_json
from cli.progress import progress_bars
from engine.files.write_rows import Format
from engine.options import Search
from engine.results.lexicon import LexiconSummary, ReviewUse
from engine.results.lookups import DOUBTFUL_BELOW

_BOOK = "The book (kept for later runs)"


def _setting(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel=_BOOK)


def lexicon(
    source: options.From,
    output: Annotated[
        Path,
        typer.Option(
            "-o",
            "--output",
            help="A .tsv, .csv, .parquet, .jsonl or .txt (MUSE) file; or, with pictures, "
            "an .html, .apkg (Anki), .lift or .zip (CLDF) one.",
        ),
    ],
    target: options.To = "en",
    k: Annotated[
        int | None, typer.Option("-k", help="Translations a sense. Default: 5, or 1 with pictures.")
    ] = None,
    min_confidence: Annotated[
        float, typer.Option(help="Keep only entries this confident, from 0 to 1.")
    ] = 0,
    doubtful: Annotated[
        bool | None,
        typer.Option(
            "--doubtful/--no-doubtful",
            help="Write doubtful guesses, marked. Default: in tables, and not with pictures.",
            show_default=False,
        ),
    ] = None,
    most_concrete: Annotated[
        float,
        typer.Option(metavar="SHARE", help="Keep only this share of the words, such as 0.25."),
    ] = 1,
    reviews: Annotated[
        ReviewUse,
        typer.Option(
            help="Let reviews override the ranking, write only accepted pairs, or neither."
        ),
    ] = ReviewUse.OVERRIDE,
    form: Annotated[
        Format | None, typer.Option("--format", help="Default: by the file's name.")
    ] = None,
    method: options.MethodChoice = None,
    search: Annotated[
        Search | None, typer.Option(help="How to find candidates. Default: scan, or a GPU.")
    ] = None,
    min_concreteness: options.MinConcreteness = None,
    glosses: Annotated[
        bool | None,
        typer.Option(
            "--glosses/--no-glosses",
            help="Where no pictured word fits, offer glosses. Default: unless --method is given.",
            show_default=False,
        ),
    ] = None,
    title: Annotated[str | None, _setting("Default: the two languages' names.")] = None,
    language_name: Annotated[str | None, _setting("Your name for the --from language.")] = None,
    authors: Annotated[str | None, _setting("Who made it, for the title page.")] = None,
    alphabet: Annotated[
        str | None, _setting('The letters in order, as "a b ɓ ch d". Default: ICU\'s order.')
    ] = None,
    paper: Annotated[str | None, _setting("a4 (the default) or letter.")] = None,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Write every word's translations: a table, a book, an Anki deck, LIFT or CLDF."""
    with options.open_index(place) as index, progress_bars() as progress:
        summary = index.publish(
            output,
            source,
            target,
            form=form,
            k=k,
            doubtful=doubtful,
            title=title,
            language_name=language_name,
            authors=authors,
            alphabet=alphabet,
            paper=paper,
            min_confidence=min_confidence,
            most_concrete=most_concrete,
            reviews=reviews,
            method=method,
            search=search,
            min_concreteness=min_concreteness,
            glosses=glosses,
            progress=progress,
        )
    if as_json:
        say_json(asdict(summary))
    else:
        _report(summary, output)


def _report(summary: LexiconSummary, output: Path) -> None:
    entries, words = counted(summary.entries, "translation"), counted(summary.words, "word")
    say(f"Wrote {entries} of {words} to {output}.")
    if summary.accepted:
        say(f"Accepted in review: {summary.accepted:,}.")
    if summary.glosses:
        say(f"Glosses, chosen from a list of words: {summary.glosses:,}.")
    if summary.doubtful:
        say(
            f"Doubtful, with a confidence under {DOUBTFUL_BELOW}: {summary.doubtful:,}. "
            "Review them, or leave them out with --no-doubtful."
        )
    if summary.doubtful_left_out:
        emptied = f", and {counted(summary.words_left_out, 'word')} with nothing else"
        say(
            f"Left out {counted(summary.doubtful_left_out, 'doubtful translation')}"
            f"{emptied * bool(summary.words_left_out)}. "
            "Review them, or write them marked with --doubtful."
        )
    if summary.unlisted_letters:
        say(f"Not in the alphabet, so sorted after it: {' '.join(summary.unlisted_letters)}")
    if summary.small_pictures:
        say(
            f"{counted(summary.small_pictures, 'picture')} will print blurred: "
            "the original is small, or cannot be read where it was ingested from."
        )
    if summary.format == Format.HTML:
        say(f"Its title is {summary.title}. You can change that with --title.")
        say("To print it or make a PDF, open it in Chrome or Edge.")
    if summary.pictures and summary.format == Format.LIFT:
        say(f"Its pictures are in {output.with_name('pictures')}. Keep the two together.")
    if summary.phrases_left_out:
        say(f"Left out {summary.phrases_left_out:,} with a space, which MUSE files cannot hold.")
