import sys
from collections.abc import Iterator
from dataclasses import asdict
from typing import Annotated

import typer

from cli import options
from cli.output import counted, figure, say, say_json, say_table, warn
from cli.progress import progress_bars
from engine.results import Lookup
from engine.search.options import Method, Search
from index_config.errors import InputError, UnknownWordError


def translate(
    words: Annotated[
        list[str], typer.Argument(metavar="WORD...", help="Words, or - for one a line on stdin.")
    ],
    source: options.From,
    target: options.To = "en",
    k: options.Count = 10,
    method: options.MethodChoice = Method.CALIBRATED,
    search: options.SearchChoice = Search.NEIGHBOURS,
    min_concreteness: options.MinConcreteness = None,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Translate words by their pictures."""
    unknown = False
    with options.open_index(place) as index:
        with progress_bars() as progress:
            results = index.translate_many(
                _with_stdin(words),
                source,
                target,
                k=k,
                method=method,
                search=search,
                min_concreteness=min_concreteness,
                progress=progress,
            )
        for result in results:
            if isinstance(result, UnknownWordError):
                unknown = True
                warn(f"Error: {result}")
                if as_json:
                    say_json(_unknown_fields(result, index.language_code(target)))
            elif as_json:
                fields = asdict(result)
                languages = {"from": fields.pop("source"), "to": fields.pop("target")}
                say_json({"word": result.word} | languages | fields)
            else:
                _show(result)
    raise typer.Exit(int(unknown))


def _show(lookup: Lookup) -> None:
    if lookup.matched:
        say(
            f"{' + '.join(lookup.matched)} ({lookup.source}): {counted(lookup.images, 'image')}, "
            f"concreteness {figure(lookup.concreteness)} of 5 ({lookup.concreteness_source})"
        )
    else:
        say(f"{lookup.word} ({lookup.source}): no images, so by text alone")
    scores = {lookup.method: "score", "avgmax": "avgmax"}
    rows = [
        (
            each.word,
            *(figure(getattr(each, name), 4) for name in scores.values()),
            figure(each.confidence),
            figure(each.concreteness),
        )
        for each in lookup.translations
    ]
    if rows:
        say_table((lookup.target, *scores, "confidence", "concreteness"), rows)
    else:
        say(f"  No {lookup.target} word is that concrete.")
    say()


def _unknown_fields(error: UnknownWordError, target: str) -> dict[str, object]:
    return {
        "word": error.word,
        "from": error.language,
        "to": target,
        "concreteness": None,
        "translations": [],
        "error": str(error),
        "suggestions": error.suggestions,
    }


def _with_stdin(words: list[str]) -> Iterator[str]:
    for word in words:
        if word != "-":
            yield word
            continue
        try:
            with open(sys.stdin.fileno(), encoding="utf-8-sig", closefd=False) as lines:
                yield from filter(None, map(str.strip, lines))
        except UnicodeError:
            raise InputError("The words on stdin are not UTF-8 text.") from None
