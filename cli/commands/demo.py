from __future__ import annotations

import shlex
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from cli import options
from cli.output import say, say_json, say_table
from cli.progress import progress_bars

if TYPE_CHECKING:
    from collections.abc import Sequence

    from engine.results.lookups import Lookup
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
        str, typer.Option("--index", metavar="PATH|URL", help="Where to build the index.")
    ] = DEMO_INDEX,
    as_json: options.AsJson = False,
) -> None:
    """Index the bundled drawings, and translate with them."""
    from ingest.demo.run import LANGUAGES, run_demo

    with options.open_index(place) as index, progress_bars() as progress:
        run = run_demo(index, lang or LANGUAGES, full=full, model=model, progress=progress)
    if as_json:
        say_json(asdict(run))
    else:
        _show(run, shlex.quote(place))


def _show(run: DemoRun, place: str) -> None:
    say(f"Indexed {run.concepts} concepts in {len(run.lookups) + 1} languages.")
    say("These translations come from pictures alone:")
    say()
    _show_lookups(run.lookups, "English")
    if run.glosses:
        say()
        say("These glosses need no English picture. They come from a list of the names of things:")
        say()
        _show_lookups(run.glosses, "gloss")
    say()
    say("How often the first translation is right, by our score and by the paper's:")
    say()
    top1 = {(each.source, each.method): f"{each.top1:.1%}" for each in run.evaluations}
    counts = {each.source: str(each.evaluated) for each in run.evaluations}
    methods = ("calibrated", "avgmax")
    scores = [
        (code, count, *(top1[code, method] for method in methods)) for code, count in counts.items()
    ]
    say_table(("from", "words", *methods), scores)
    say()
    say("English has three art styles and the other languages three others, so no picture is on")
    say("both sides. The other languages share their pictures: only pairs with English are fair.")
    say()
    word, code = shlex.quote(run.lookups[0].word), run.lookups[0].source
    say("Try next:")
    say(f"  engine serve --index {place}")
    say(f"  engine translate {word} --from {code} --index {place}")
    if run.glosses:
        say(f"  engine translate {word} --from {code} --method gloss --index {place}")
    say(f"  engine translate bicycle --from en --to {code} --index {place}")
    say(f"  engine eval {shlex.quote(run.dictionary)} --from {code} --index {place}")
    say(f"  engine reverse YOUR-PICTURE.jpg -k 3 --index {place}")
    say(f"  engine info --index {place}")


def _show_lookups(lookups: Sequence[Lookup], heading: str) -> None:
    rows = [
        (
            lookup.source,
            lookup.word,
            lookup.translations[0].word,
            ", ".join(each.word for each in lookup.translations[1:]),
        )
        for lookup in lookups
    ]
    say_table(("from", "word", heading, "runners-up"), rows, text_columns=4)
