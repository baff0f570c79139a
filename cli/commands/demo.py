from __future__ import annotations

import shlex
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from cli import options
from cli.output import say, say_json, say_table
from cli.progress import progress_bars

if TYPE_CHECKING:
    from ingest.demo.run import DemoRun

DEMO_INDEX = "pictolex-demo"


def demo(
    full: Annotated[bool, typer.Option("--full", help="Every concept, not a sample.")] = False,
    lang: Annotated[
        list[str] | None,
        typer.Option("--lang", metavar="L", help="A language to index beside English. Repeatable."),
    ] = None,
    model: options.Model = None,
    place: Annotated[
        str, typer.Option("--index", metavar="PATH", help="Where to build the index.")
    ] = DEMO_INDEX,
    as_json: options.AsJson = False,
) -> None:
    """Build a small index from drawings that ship with Pictolex, and translate with it."""
    from ingest.demo.run import LANGUAGES, run_demo

    with options.open_index(place) as index, progress_bars() as progress:
        run = run_demo(index, lang or LANGUAGES, full=full, model=model, progress=progress)
    if as_json:
        say_json(asdict(run))
    else:
        _show(run, shlex.quote(place))


def _show(run: DemoRun, place: str) -> None:
    say(f"Indexed {run.concepts} concepts in {len(run.evaluations) + 1} languages.")
    say("These translations come from pictures alone:")
    say()
    rows = [
        (
            lookup.source,
            lookup.word,
            lookup.translations[0].word,
            ", ".join(each.word for each in lookup.translations[1:]),
        )
        for lookup in run.lookups
    ]
    say_table(("from", "word", "English", "runners-up"), rows, text_columns=4)
    say()
    say("Accuracy into English:")
    say()
    scores = [
        (
            each.source,
            str(each.evaluated),
            *(f"{x:.3f}" for x in (each.top1, each.top5, each.mrr)),
        )
        for each in run.evaluations
    ]
    say_table(("from", "words", "top-1", "top-5", "MRR"), scores)
    say()
    say("English has three art styles and the other languages three others, so no picture is on")
    say("both sides. The other languages share their pictures: only pairs with English are fair.")
    say()
    word, code = shlex.quote(run.lookups[0].word), run.lookups[0].source
    say("Try next:")
    say(f"  engine translate {word} --from {code} --index {place}")
    say(f"  engine translate bicycle --from en --to {code} --index {place}")
    say(f"  engine eval {shlex.quote(run.dictionary)} --from {code} --index {place}")
    say(f"  engine reverse YOUR-PICTURE.jpg -k 3 --index {place}")
    say(f"  engine info --index {place}")
